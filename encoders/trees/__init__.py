"""Rhythmic trees: the grammar, and the parser that finds each bar's cheapest tree."""
