"""The kernel. Nothing here is public: plugins use `dwch.hookspecs`."""
