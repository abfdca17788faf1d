"""Benchmarks. `python -m benchmarks [NAME...]` runs them; docs/benchmarks.md has the figures."""
