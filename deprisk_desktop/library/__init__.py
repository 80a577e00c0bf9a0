"""The model catalogue, downloads and conversion: the only network code."""
