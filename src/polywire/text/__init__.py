"""Languages, sentences, terms and copies, in every script."""
