"""Copies: which files show one picture, which is the original, and which can go."""
