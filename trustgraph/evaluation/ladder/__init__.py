"""Does trust help a model? The program behind `evaluate`."""
