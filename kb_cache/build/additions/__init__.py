"""Adds staged triples to a finished pack, whose own sources are not at hand."""
