"""Benchmarks of the choice among domains."""
