"""Sessions of an agent that a team has built itself: what the hook does for a host, within one Python process."""
