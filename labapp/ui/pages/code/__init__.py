"""Code: the network as a program to read, copy and export."""
