"""Labels, metrics and the search for good weights."""
