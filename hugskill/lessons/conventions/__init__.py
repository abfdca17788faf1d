"""Conventions: what a linter, a hook or CI keeps refusing, and the command that mends it."""
