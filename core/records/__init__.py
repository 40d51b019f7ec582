"""A plant's record: its loads and specimens as they were exported, and the tests that follow from them."""
