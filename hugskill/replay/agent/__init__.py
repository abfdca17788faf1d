"""Replay with a real agent: the same evals with the base library and with a Proposal."""
