"""Child processes, alike on every system and under every event loop."""
