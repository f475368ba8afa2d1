"""What is being asked: pictures, colours, words and filters."""
