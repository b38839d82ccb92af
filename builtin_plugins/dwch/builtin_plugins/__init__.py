"""Every feature of dwch, each behind an entry point of its own."""
