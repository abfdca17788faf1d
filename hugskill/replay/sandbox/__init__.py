"""Run code that is not trusted."""
