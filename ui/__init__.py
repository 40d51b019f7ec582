"""Widgets. They show results and compute nothing."""
