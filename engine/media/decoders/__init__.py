"""One adapter for each decoding library. Each gives a `Decoded`, as small as it cheaply can."""
