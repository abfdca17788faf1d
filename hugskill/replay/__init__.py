"""Test a change against recorded Runs."""
