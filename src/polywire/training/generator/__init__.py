"""Meta-XNLG (Maurya and Desarkar, 2022): a generator for languages that have no labels."""
