"""`cursord setup`: connecting other programs to the daemon."""
