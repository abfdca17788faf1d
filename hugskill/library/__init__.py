"""The documents of a hub, and the one place that talks to git."""
