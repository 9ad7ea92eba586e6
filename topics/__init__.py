"""Text to meaning: repairs, senses, topics, vocabularies and domains."""
