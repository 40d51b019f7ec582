"""A store made by each released schema version, holding demo rows only.

`python -m tests.stores` makes the one of the current version. Never make that of a released version again.
"""
