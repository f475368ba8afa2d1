"""Why two pictures are alike: each lane's evidence, and a sentence built from it."""
