"""What answers a scheme's questions."""
