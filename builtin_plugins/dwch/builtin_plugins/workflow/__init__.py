"""Phases, plans and tasks: the way from a goal to verified commits."""
