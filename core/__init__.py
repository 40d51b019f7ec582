"""Materials, datasets, models and figures. Knows nothing of windows or storage."""

__version__ = "0.3.0"
