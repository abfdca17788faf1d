"""Find the Skills that fit a task."""
