"""Read transcripts into Runs, and make Runs safe to keep."""
