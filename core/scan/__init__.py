"""Score a whole corpus into Parquet shards, and rank its words."""
