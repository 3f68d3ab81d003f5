"""Work out the texts, order, items and readers of a table, from its structure as well as its names."""
