"""One update: synthesise, train, gate, publish."""
