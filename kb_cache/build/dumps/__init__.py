"""The importers of Wikipedia's and DBpedia's dumps."""
