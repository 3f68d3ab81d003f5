"""Could other attention weights have given the same output?"""
