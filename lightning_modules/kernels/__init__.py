"""Layers for training in float32 on a CPU, as compiled loops around BLAS, with their gradients.

Each skips padding and keeps its work in the processor's cache. They give what the networks' torch
layers give, which predict, and train on a GPU or in bfloat16.
"""
