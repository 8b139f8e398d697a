"""Training recipes. Everything here needs the `train` extra."""
