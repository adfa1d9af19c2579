"""`cursord setup` and `cursord key`: connecting other programs to the daemon."""
