"""The networks of the two papers, and the folder in which a trained one is kept."""
