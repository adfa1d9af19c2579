"""Cursor's execs, translated to the neutral tools. `table` lists them all."""
