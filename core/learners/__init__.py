"""Learners, behind scikit-learn's estimator API. registry.py lists them."""
