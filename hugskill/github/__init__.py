"""A hub that a team shares: its remote, pull requests through `gh`, and GitHub Actions."""
