"""Decide whether a Proposal passes: scope, lint, safety, obedience to the Rules, and replay."""
