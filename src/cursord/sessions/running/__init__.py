"""Seeing one turn through: its runner, and what the runner does with each Run."""
