"""Where inside a model a prediction is made: its layers, heads and MLPs."""
