"""Reflection: the user's own agent reads a brief and drafts lessons, and hugskill proves each on the Cases."""
