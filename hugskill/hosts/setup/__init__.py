"""Connect a project to a hub, undo that, and check that it works."""
