"""What `import heedful` offers. These join the readers in `data/` to `core/`, which may not import each other."""
