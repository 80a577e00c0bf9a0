"""llama.cpp, and the child process that it runs in."""
