"""Cursor's protocol without I/O: bytes and messages go in, events and bytes come out."""
