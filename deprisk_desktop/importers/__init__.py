"""Readers of researchers' files."""
