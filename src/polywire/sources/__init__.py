"""Tables, feeds and pages, read from files or fetched, and tables written back."""
