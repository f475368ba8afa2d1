"""What the window shows when nothing is asked: the collection, or the welcome page."""
