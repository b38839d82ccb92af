"""The loop of turns, and `dwch watch`."""
