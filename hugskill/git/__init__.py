"""A hub's repository: commits, trees, refs, the checkout and the lock. Nothing here knows what a Skill is."""
