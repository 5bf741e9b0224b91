"""Shared types, settings, errors and text normalisation."""
