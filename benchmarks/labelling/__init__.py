"""Benchmarks of senses, topics and expansion."""
