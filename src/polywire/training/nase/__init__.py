"""`polywire train nase`: adapting a sentence encoder to news, after Iana et al."""
