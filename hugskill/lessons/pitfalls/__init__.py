"""The miner of pitfalls: calls that keep failing the same way, and what works instead."""
