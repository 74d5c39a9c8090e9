"""Benchmarks, the soak and the generators of docs."""
