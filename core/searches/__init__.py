"""Searches for good settings. registry.py lists them, and docs/models.md says how each is read."""
