"""Models that work by themselves: `spawn`, `run` and `team`."""
