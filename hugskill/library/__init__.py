"""The documents of a hub: Skills, Workflows, Notes, lessons, evals and the config, and the formats they are in."""
