"""Summaries: facts from the ratings, prose from the facts, and a check of each sentence against its posts."""
