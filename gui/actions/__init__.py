"""The menus. table.py lists every command; the longer ones ask the user, then tell the state."""
