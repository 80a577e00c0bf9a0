"""Dialogs, a use case each."""
