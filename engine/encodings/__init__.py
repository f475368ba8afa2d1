"""The ways to make a code of a picture. Each is known by its recipe, and never changes."""
