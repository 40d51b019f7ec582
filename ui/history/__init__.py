"""Saved predictions and designs."""
