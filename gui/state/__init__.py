"""What the window knows and decides, without Qt. Only the GUI thread calls in, so nothing locks."""
