"""The My lab dialog: trial results that calibrate the model, and the mixes to test next."""
