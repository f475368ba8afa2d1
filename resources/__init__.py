"""Icons, fitted constants and presets."""
