"""Fuzz targets for the parsers that hugskill has of its own."""
