"""The ways to make training dialogues when no human ones exist."""
