"""What `dwch team` does: planning, cycles of executors, supervision and acceptance."""
