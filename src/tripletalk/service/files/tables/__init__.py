"""Turning tables into facts and FAQs, whatever format they came in."""
