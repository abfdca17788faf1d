"""Copy merged Skills into the folders where hosts look for them, and keep the copies up to date."""
