"""Tripletalk: a chat service that answers exactly from stored facts and learns while it runs."""
