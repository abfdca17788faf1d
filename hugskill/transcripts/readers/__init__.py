"""One reader for each format of transcript. `transcripts/formats.py` chooses among them."""
