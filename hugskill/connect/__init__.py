"""Set up a hub, connect a project to it, undo that, and check that the connection works."""
