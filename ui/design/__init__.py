"""The Design page, and the figures of a mix that the Predict page borrows from it."""
