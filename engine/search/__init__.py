"""Queries, distances, fusion and ranking."""
