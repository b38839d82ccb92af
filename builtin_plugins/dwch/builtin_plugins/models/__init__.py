"""Reaching models through an API, and deciding which may be reached.

Start at `channel.py`, which gets one reply. `allowlist.py` is the gate, `protocol/` talks to the server, and
`truncation/` makes sure that it read the whole chat.
"""
