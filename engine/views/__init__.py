"""The ways to look at a picture."""
