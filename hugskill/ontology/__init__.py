"""Packs, Rules and the gate."""
