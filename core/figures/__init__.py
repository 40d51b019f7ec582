"""Figures for the window and for reports: one function each, which returns a Chart."""
