"""The newsroom's SQLite file. All SQL lives here."""
