"""What the menus do, where that takes more than one call: ask the user, then tell the state."""
