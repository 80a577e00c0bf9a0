"""Collect nothing: pip built these libraries for the builder's processor, and the spec brings its own."""
