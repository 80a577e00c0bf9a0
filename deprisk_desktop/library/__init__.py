"""The model catalogue, downloads, conversion and bundles: the only network code."""
