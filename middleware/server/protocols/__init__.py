"""Each protocol only translates between its wire format and the pipeline."""
