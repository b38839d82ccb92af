"""Turning a FILE block's body, or the pairs of an EDIT block, into a file's new bytes."""

from collections.abc import Sequence

from msgspec.structs import replace

from dwch._support.conventions import Conventions, ProjectConventions
from dwch._support.notebooks import is_notebook, shown, with_cells
from dwch.builtin_plugins.replies.editing.editor import Editor
from dwch.builtin_plugins.replies.editing.masked_file import MaskedFile
from dwch.builtin_plugins.replies.editing.sibling_encoding import sibling_encoding
from dwch.builtin_plugins.replies.editing.text_file import TextFile, text_file
from dwch.builtin_plugins.replies.parsing.edit_pairs import Pair
from dwch.builtin_plugins.replies.repairs.makefile_tabs import commands_without_tab
from dwch.builtin_plugins.replies.text.lines import body_of, lines_of
from dwch.hookspecs import Harness, RefusedError


def content_after_file(harness: Harness, path: str, content: bytes | None, body: str) -> bytes:
    if is_notebook(path, old_notebook := content or b"") and (
        old_notebook.strip() or not body.lstrip().startswith("{")
    ):
        # A model has not seen the outputs, so even from its JSON only the cells are taken.
        cells = shown(path, body.encode(errors="replace")).decode()
        if cells != body and body.lstrip().startswith("{"):
            harness.ui.warn(f"{path}: took only the cells from the reply's JSON, and kept the outputs and the metadata")
        file = TextFile(shown(path, old_notebook))
        if view := MaskedFile.of(harness, path, file, [cells]):
            view.rewrite(lines_of(cells))
            cells = body_of(file.lines)
        return with_cells(old_notebook, cells)
    lines, file = lines_of(body), text_file(harness, path, content or b"")
    final_newline = body.endswith("\n")
    if not content or file.binary:
        if not body:
            return b""
        conventions = _conventions(harness, path, lines)
        file = TextFile.new(conventions)
        final_newline &= conventions.final_newline
    else:
        _adopt_project_encoding(harness, path, file, lines)
        final_newline &= file.final_newline or _conventions(harness, path).final_newline
    old = list(file.lines)
    (MaskedFile.of(harness, path, file, lines) or file).rewrite(lines)
    file.final_newline = final_newline
    return _with_makefile_tabs(harness, path, file, old)


def content_after_edit(harness: Harness, path: str, content: bytes, pairs: Sequence[Pair]) -> bytes:
    if is_notebook(path, content):
        file = TextFile(cells := shown(path, content))
        _edit(harness, path, cells, file, pairs)
        return with_cells(content, file.encode().decode(errors="replace"))
    new = [line for pair in pairs for line in pair.replacement]
    file = text_file(harness, path, content) if content else TextFile.new(_conventions(harness, path, new))
    if file.binary:
        raise RefusedError("is not a text file, so it cannot be edited")
    _adopt_project_encoding(harness, path, file, [*file.lines, *new])
    old = list(file.lines)
    _edit(harness, path, content, file, pairs)
    return _with_makefile_tabs(harness, path, file, old)


def _edit(harness: Harness, path: str, content: bytes, file: TextFile, pairs: Sequence[Pair]) -> None:
    view = MaskedFile.of(harness, path, file, (line for pair in pairs for line in (*pair.find, *pair.replacement)))
    Editor(path, content, file, harness.ui.warn, view).apply(pairs)
    if view:
        view.require_hidden()


def _conventions(harness: Harness, path: str, lines: Sequence[str] = ()) -> Conventions:
    """If the project names no encoding for these lines, the files of the same kind may show one."""
    conventions = ProjectConventions(harness, [path]).of(path)
    text = "".join(lines)
    if conventions.encoding or text.isascii() or not (usual := sibling_encoding(harness, path, lines)):
        return conventions
    fits = text.encode(usual, "ignore").decode(usual) == text
    return replace(conventions, encoding=usual) if fits else conventions


def _adopt_project_encoding(harness: Harness, path: str, file: TextFile, lines: Sequence[str]) -> None:
    """Asking the project costs a run of git, and matters only for text that is not ASCII."""
    if file.encoding_is_open and not all(map(str.isascii, lines)):
        file.adopt(_conventions(harness, path, lines).encoding)


def _with_makefile_tabs(harness: Harness, path: str, file: TextFile, old: Sequence[str]) -> bytes:
    if commands := commands_without_tab(path, file.lines, old):
        for index in commands:
            file.replace(index, 1, ["\t" + file.lines[index].lstrip(" \t")])
        harness.ui.warn(f"turned spaces into the tab that make needs before each command in {path}")
    return file.encode()
