"""Distils a UCI engine's evaluation into the network of chess."""
