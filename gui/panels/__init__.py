"""Widgets. Each is handed its state and redraws on that state's events."""
