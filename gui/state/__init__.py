"""What the window knows and decides. No Qt: only the GUI thread calls in, so no locks."""
