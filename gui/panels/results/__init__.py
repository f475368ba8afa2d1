"""What was found: the lanes, and the groups of copies."""
