"""Turn transcripts into Proposals. `learn.py` has the whole way in one function."""
