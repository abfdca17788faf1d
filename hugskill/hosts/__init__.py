"""One file for each agent host, with all that is particular to it."""
