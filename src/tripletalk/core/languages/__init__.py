"""One profile per language: its word lists, its patterns and its wordings of common attributes."""
