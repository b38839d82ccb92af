import json
from collections import Counter
from itertools import pairwise

import pytest

CORPUS = (
    "def total(items):\n    return sum(item.price for item in items)\n\nclass Cart:\n    the other then there 你好"
) * 2


def spelt(text):
    """The alphabet of byte-level vocabularies."""
    hidden = [byte for byte in range(256) if not chr(byte).isprintable() or byte == 32]
    raw = text if isinstance(text, bytes) else text.encode()
    return [chr(256 + hidden.index(byte)) if byte in hidden else chr(byte) for byte in raw]


@pytest.fixture(scope="session")
def tokenizer_json():
    """A small byte-level BPE tokenizer, trained here so that the tests need no download."""
    words = [spelt(" " + word) for word in CORPUS.split(" ")]
    merges = []
    while pairs := Counter(pair for word in words for pair in pairwise(word)):
        merges.append(best := pairs.most_common(1)[0][0])
        for word in words:
            for n in range(len(word)):
                if tuple(word[n : n + 2]) == best:
                    word[n : n + 2] = ["".join(best)]
    tokens = list(dict.fromkeys([*spelt(bytes(range(256))), *map("".join, merges)]))
    flags = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
    return json.dumps(
        {
            "version": "1.0",
            "added_tokens": [{"id": len(tokens), "content": "<|end|>", "special": True, **flags}],
            "normalizer": None,
            "pre_tokenizer": {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True, "use_regex": True},
            "post_processor": None,
            "decoder": None,
            "model": {"type": "BPE", "vocab": {token: n for n, token in enumerate(tokens)}, "merges": merges},
        }
    )


@pytest.fixture(scope="session")
def library_count(tokenizer_json):
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_str(tokenizer_json).compile()
    return lambda text: len(tokenizer.encode(text, add_special_tokens=False))
