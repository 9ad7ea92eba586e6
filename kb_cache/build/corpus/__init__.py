"""Lays the terms and co-occurrences of a user's own documents over a pack."""
