"""What a reader should see next. Values in, values out."""
