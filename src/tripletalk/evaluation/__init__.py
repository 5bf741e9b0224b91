"""Metrics and the gate, over the same code that serves."""
