"""The Numba kernels: discriminant, coverage, deviation, weights and fusion."""
