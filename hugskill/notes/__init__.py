"""Remember and forget Notes."""
