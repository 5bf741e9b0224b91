"""One turn: link, route, select, write, verify."""
