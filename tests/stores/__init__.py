"""A store of each released schema, and a .mixwright file of each released format. All rows are invented.

0001 was written by version 0.1.0, 0002 and study-1 by 0.2.0, and 0003 and study-2 by 0.3.0.
`python -m tests.stores` makes those of the current versions that are missing. Never make that of a released
version again.
"""
