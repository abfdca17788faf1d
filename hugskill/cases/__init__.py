"""Keep Runs as Cases: take them in, tell copies from new ones, store them and find them again."""
