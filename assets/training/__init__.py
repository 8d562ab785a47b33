"""Rebuilds the models and the cast in ``assets``. It is not part of the wheel."""
