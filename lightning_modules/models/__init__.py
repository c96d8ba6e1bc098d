"""Fitted models of every kind: a network, a kernel or linear model, trees, and a blend."""
