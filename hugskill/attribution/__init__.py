"""Decide who answers for a Run that went wrong: a Note, a Skill, the order of Skills, or nobody."""
