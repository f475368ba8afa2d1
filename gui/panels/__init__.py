"""Widgets that draw the state."""
