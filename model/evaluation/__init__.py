"""Metrics, baselines and studies."""
