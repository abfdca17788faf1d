"""The attribution gate: when a Run goes wrong, exactly one engine may answer, or none."""
