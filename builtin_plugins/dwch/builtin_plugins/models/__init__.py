"""Reaching models through an API, and deciding which may be reached."""
