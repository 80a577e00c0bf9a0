"""The use cases, a module each: the one interface that the window and the command line call."""
