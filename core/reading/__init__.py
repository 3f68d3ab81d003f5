"""Reading-time predictors (Oh and Schuler 2022) and their regression."""
