"""Live DBpedia: what the pack lacks is fetched in the background and kept on disk."""
