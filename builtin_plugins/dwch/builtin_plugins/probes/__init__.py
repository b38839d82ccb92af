"""`health` and `probe`: two views of the `Probe` records."""
