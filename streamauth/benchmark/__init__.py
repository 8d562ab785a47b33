"""Measures latency, CPU, start-up and memory of the real loop."""
