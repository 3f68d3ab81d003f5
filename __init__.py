"""Heedful: which words matter to GPT-2."""
