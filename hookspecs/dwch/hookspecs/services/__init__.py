"""Protocols through which plugins use each other: `harness.get(Protocol)`."""
