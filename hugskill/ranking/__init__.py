"""Rank documents for a text, and fit the best of them into a budget of tokens."""
