"""Seeing a turn through: its task, its recovery, and its subagents."""
