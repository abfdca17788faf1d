"""Facts: what a tool keeps telling agents about the project or the machine, and what works instead."""
