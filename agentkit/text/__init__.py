"""Read and write text with no model: values and their sources, commands, and fixed statements."""
