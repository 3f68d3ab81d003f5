"""The larger views of the pages, one a file."""
