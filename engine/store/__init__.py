"""A library's files: catalogue, shards and thumbnails."""
