"""Files on disk, turned into upright sRGB pixels."""
