"""Ingest, learn, propose, check, approve and roll back."""
