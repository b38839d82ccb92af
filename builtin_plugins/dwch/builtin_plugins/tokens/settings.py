"""Where the tokenizer comes from."""

from dwch.hookspecs import Setting, inside_project

HUB = "https://huggingface.co"

SOURCE = Setting(
    "tokenizer.source",
    str,
    "",
    'A `tokenizer.json` (relative to the project) or a hub repository; "none" for estimates and no download.',
)
URL = Setting(
    "tokenizer.url",
    str,
    f"{HUB}/deepseek-ai/DeepSeek-V3/resolve/main/tokenizer.json",
    "Where the tokenizer is downloaded from, once for each user.",
    validate=lambda url: None if url.startswith(("https://", "http://")) else "must start with https:// or http://",
)
FILENAME = Setting(
    "tokenizer.filename",
    str,
    "deepseek_tokenizer.json",
    "A tokenizer in `.harness/data/`. If it is there, nothing is downloaded.",
    validate=inside_project,
)
