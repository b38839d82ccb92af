"""The web chat: the clipboard, the provider `web`, and tickets."""
