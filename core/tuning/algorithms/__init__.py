"""Hyperparameter search algorithms. registry.py lists them; docs/methods.md has departures from papers."""
