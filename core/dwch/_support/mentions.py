"""Whether the words of a person or a model name something."""

import re


def is_named(name: str, text: str, *, joiners: str = "") -> bool:
    """Only ASCII can continue a name, as Chinese puts no space around one. `joiners` join the parts of a longer one."""
    if name.lower() not in text.lower():
        return False
    more = rf"[\w{re.escape(joiners)}]"
    return bool(re.search(rf"(?<!{more})(?:\./)?{re.escape(name)}(?!{more}*\w)", text, re.ASCII | re.IGNORECASE))
