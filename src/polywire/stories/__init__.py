"""Which articles cover the same event. Values in, values out."""
