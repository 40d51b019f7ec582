"""Predicting a sheet of mixes."""
