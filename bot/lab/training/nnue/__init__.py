"""Learns the NNUEs: that of chess from a UCI engine, and that of checkers from self-play."""
