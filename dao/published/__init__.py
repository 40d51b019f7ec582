"""Published measurements: where they are, fetching them, and one conversion for each."""
