"""The optional model. Whatever it writes is checked against the evidence, and nothing depends on it."""
