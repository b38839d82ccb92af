"""Showing, finding and measuring the project's files."""
