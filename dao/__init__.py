"""The store, table files, downloads and the model cache."""
