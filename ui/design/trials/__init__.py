"""The trial mixes on the Design page."""
