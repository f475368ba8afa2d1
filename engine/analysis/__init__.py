"""What the library can say about its pictures, beyond ranking them."""
