"""Results as files for other people and programs."""
