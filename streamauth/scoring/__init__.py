"""The reliability paper's maths: mixtures, the discriminant, coverage, deviation, weights and fusion."""
