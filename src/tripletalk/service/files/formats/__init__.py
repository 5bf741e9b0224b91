"""One module per file format. Each gives tables, or adds to the reading what needs no table."""
