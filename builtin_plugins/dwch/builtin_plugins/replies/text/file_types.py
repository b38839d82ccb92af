"""What a file's name says about its content."""

from functools import cache

# Pygments' name for a language, the labels that chats give it, and its files' endings. Text, Markdown, HTML and
# templates are absent on purpose: anything at all can be meant in them.
_TABLE = """
python py python3 | py pyi pyw
javascript js node | js mjs cjs
jsx javascript js | jsx
typescript ts | ts mts cts
tsx typescript ts | tsx
go golang | go
rust rs | rs
java | java
kotlin kt | kt kts
scala | scala
groovy gradle | groovy gradle
swift | swift
dart | dart
c | c
cpp c++ c | h cc cpp cxx hh hpp hxx
csharp c# cs | cs
ruby rb | rb rake
php | php
perl | pl pm
lua | lua
r | r
julia | jl
haskell hs | hs
elixir | ex exs
erlang | erl
ocaml | ml mli
clojure | clj cljs
zig | zig
bash sh shell zsh | sh bash zsh
powershell ps1 | ps1 psm1
sql | sql
css | css
scss | scss
json jsonc | json jsonc
toml | toml
yaml yml | yaml yml
docker dockerfile | dockerfile
make makefile | mk makefile
"""
_LABELS = {
    ending: labels.split()
    for labels, endings in (row.split("|") for row in _TABLE.strip().split("\n"))
    for ending in endings.split()
}
# A page often guesses the language wrongly, so any of these may head any code.
LANGUAGE_LABELS = frozenset({"text", "plaintext", "code", "html", "xml", "markdown"}.union(*_LABELS.values()))

# Formats in which a Markdown fence has no meaning, besides the programming languages.
_DATA_FORMATS = """
xml xsd xsl xslt svg plist csproj props xaml html htm vue svelte less sass ini cfg conf properties env csv tsv jsonl
lock mod proto graphql tf hcl cmake bat cmd service gitignore gitattributes dockerignore editorconfig
"""
_DATA_ENDINGS = frozenset(_DATA_FORMATS.split())
_DATA_NAMES = ("requirements", "constraints", "cmakelists.txt", "robots.txt", "manifest.in", ".env.", "dockerfile.")
_NAMES_WITHOUT_ENDING = frozenset({"dockerfile", "makefile", "gemfile", "procfile", "rakefile", "jenkinsfile"})
_MARKDOWN_ENDINGS = frozenset({"md", "markdown", "mdx", "mdc", "qmd", "rmd"})
_TEXT_ENDINGS = _MARKDOWN_ENDINGS | {"txt", "rst", "adoc", "tex", "j2", "jinja"}


def ending_of(path: str) -> str:
    name = _name_of(path)
    return name.rpartition(".")[2] if "." in name else ""


def language_of(path: str) -> str:
    """Pygments' name for the file's programming language, or "" if it has none."""
    return next(iter(_labels_of(path)), "")


def is_program(path: str) -> bool:
    return language_of(path) not in ("", "json", "toml", "yaml")


def is_markdown(path: str) -> bool:
    return ending_of(path) in _MARKDOWN_ENDINGS


def is_patch(path: str) -> bool:
    return ending_of(path) in ("diff", "patch", "rej")


def is_code(path: str) -> bool:
    """Whether it is a program or data. Anything at all can be meant in text, in a template or in an unknown format."""
    name, ending = _name_of(path), ending_of(path)
    by_name = name.startswith(_DATA_NAMES) or "requirements/" in path or name in _NAMES_WITHOUT_ENDING
    return bool(_labels_of(path)) or ending in _DATA_ENDINGS or (by_name and ending not in _TEXT_ENDINGS - {"txt"})


def looks_like_a_file(path: str) -> bool:
    """Whether a word is a file's name by its look alone, unlike `os.path` or `e.g`."""
    if "." not in path:
        return _name_of(path) in _NAMES_WITHOUT_ENDING and not path.islower()
    return ending_of(path) in _TEXT_ENDINGS or is_code(path)


def is_labelled_as(path: str, label: str) -> bool:
    """Whether a fence's label names the format of a file."""
    name, ending = _name_of(path), ending_of(path)
    known = _pygments_labels().get(name, set()) | _pygments_labels().get(f"*.{ending}", set())
    return bool(label) and label in {ending, name, *_labels_of(path), *known}


def _labels_of(path: str) -> list[str]:
    name = _name_of(path)
    key = name if name in ("dockerfile", "makefile") else ending_of(path)
    return [] if name.endswith(".blade.php") else _LABELS.get(key, [])


def _name_of(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2].lower()


@cache
def _pygments_labels() -> dict[str, set[str]]:
    from pygments.lexers import get_all_lexers

    aliases: dict[str, set[str]] = {"*.svg": {"xml"}, "*.env": {"dotenv", "ini"}}
    for _, names, patterns, _ in get_all_lexers(plugins=False):
        for pattern in patterns:
            aliases.setdefault(pattern.lower(), set()).update(names)
    return aliases
