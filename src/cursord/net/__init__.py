"""How this machine reaches others: the proxy and the certificate authorities, for the daemon and the tools alike."""
