"""Plan the changes, run the workers, commit."""
