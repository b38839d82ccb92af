"""The person at the keyboard: single keys while a task waits, and the line editor for goals, words and commands."""

from rich.text import Text

from dwch._support.editor import open_editor
from dwch.builtin_plugins.loop.terminal.completion import ProjectCompleter
from dwch.builtin_plugins.loop.terminal.diff_display import show_diff
from dwch.builtin_plugins.loop.terminal.editor import LineEditor, Signal
from dwch.builtin_plugins.loop.terminal.keyboard import Keyboard
from dwch.builtin_plugins.loop.terminal.lines import LineReader, Local
from dwch.builtin_plugins.loop.terminal.review import HunkReview
from dwch.hookspecs import DwchError, Git, Harness
from dwch.hookspecs.front_end import Approval, Control, Decision, Goal, Input, LoopState, Pasted, Say, View

_KEYS = {"c": Control.COPY_AGAIN, "n": Control.NEXT_PART, "v": Control.VERIFY, "q": Control.QUIT}
_LOCAL_KEYS = {"d": "diff", "r": "review", "e": "edit", "?": "help", "h": "help"}
_DRAFTS = {"s": "", "": "", "/": "/", ":": "/", "!": "!", "@": "@", "g": "/ask "}
_ANSWERS = ("y", "n", "")  # the last is Enter
_LONGEST_PASTE = 6000  # characters; a longer text is attached, so that the budget can cut it
_GOAL_HINT = "a change, ?question, @file, /command or /help"
_SAY_HINT = "words for the model, @file or /command; Esc goes back"
_HELP = """\
While a task is open:
  s  say something to the model        c  copy the prompt again
  d  show the diff                     n  copy the prompt's next part
  r  keep or drop, by file and hunk    v  verify again
  e  open a changed file in an editor  g  give another goal
  /  run a command                     q  quit
In the editor:
  ?QUESTION   ask, and change nothing
  @PATH       show a file, PATH:FROM-TO or PATH::SYMBOL; attach an image
  !COMMAND    run it, and attach its output to your next words
  /git ARGS   run git at this terminal, and attach nothing
  /COMMAND    any dwch command, such as /undo, /context, /add, /drop or /say
  /help NAME  describe a command; a lone / lists them all
  /new        use a new chat for the next goal
  Tab completes, Up recalls, Alt-Enter breaks the line, Ctrl-O shows the diff."""


class Controls:
    def __init__(self, harness: Harness, *, goals: bool) -> None:
        self._harness = harness
        self._ui = harness.ui
        self._goals = goals
        self._keyboard = Keyboard(harness.ui)
        self._lines = LineReader(harness)
        self._completer = ProjectCompleter(harness, self._lines.commands)
        harness.make_folder(harness.store)
        self._editor = LineEditor(self._keyboard, harness.store / "typed-lines", self._completer, self._stays_out)
        self._typing = False
        """The person has opened the editor while a task waits."""
        self._to_edit: list[str] = []
        self._ticket = ""
        self._under_way = ""
        """The goal or the words that the loop has been given. They return to the editor if it refuses them."""

    def release(self) -> None:
        """Give the terminal back, so that something can be printed."""
        self._editor.close()
        self._keyboard.listen(False)

    def legend(self, view: View) -> str:
        if view.state is LoopState.AWAITING_REVIEW:
            return "y yes · n no · r review by hunk · d diff · e edit · ? more"
        if view.state is not LoopState.AWAITING_REPLY or self._wants_goal(view):
            return (
                "Ctrl-O diff · /review by hunk · /say corrects it"
                if view.diff and view.state is not LoopState.FINISHED
                else ""
            )
        copy = "n next part" if view.to_paste and not view.to_paste.is_last else "c copy again"
        return f"s say · d diff · r review · {copy} · / command · ? more · q quit"

    def next_input(self, view: View, seconds: float) -> Input | None:
        if view.state is LoopState.AWAITING_REPLY and view.ticket != self._ticket:
            self._ticket, self._lines.same_chat = view.ticket, True
        if self._under_way and view.error:
            self._editor.draft, self._typing = self._under_way, not self._wants_goal(view)
        elif self._under_way:
            self._lines.attachments.clear()
        self._under_way = ""
        try:
            given = self._read(view, seconds)
            given = self._carry_out(given, view) if isinstance(given, Local) else given
        except DwchError as error:
            self.release()
            self._ui.note(f"error: {error}" + (f"\nnext: {error.hint}" if error.hint else ""))
            return None
        if given is not None:
            self.release()
        return given

    def confirm(self, approval: Approval) -> bool:
        """A question rings the bell and takes one key."""

        def one_key() -> str:
            self._ui.console.bell()
            self._ui.note(key := self._key(_ANSWERS))
            return key

        self.discard_keys()
        return self._ui.confirm(approval.question, detail=approval.detail, diff=approval.diff, read=one_key)

    def discard_keys(self) -> None:
        """What was typed before a question cannot answer it."""
        self._editor.close()
        self._keyboard.discard()

    def files_changed(self) -> None:
        self._completer.forget()

    def _wants_goal(self, view: View) -> bool:
        """The answer to a question need not be copied, so the next goal can be typed at once."""
        return view.state is LoopState.AWAITING_GOAL or (self._goals and not view.task)

    def _read(self, view: View, seconds: float) -> Input | Local | None:
        if view.state is LoopState.AWAITING_WORDS:
            self._typing = False
            return Say(self._line("say"))
        if self._to_edit:
            return self._edit()
        if self._typing or self._wants_goal(view):
            return self._read_line(seconds, as_goal=self._wants_goal(view))
        self._editor.close()
        self._keyboard.listen(True)
        typed = self._keyboard.read(seconds)
        if isinstance(typed, Pasted):
            reply = self._harness.parse(typed.text)
            return typed if reply.ticket or reply.blocks or reply.faults else self._take_text(typed.text)
        return None if typed is None else self._on_key(typed, view)

    def _on_key(self, key: str, view: View) -> Input | Local | None:
        if view.approval and key in _ANSWERS:
            self._typing = key != "y"
            return Decision(view.approval.id, key == "y")
        if key in _DRAFTS:
            self._typing, self._editor.draft = True, _DRAFTS[key] or self._editor.draft
        return Local(_LOCAL_KEYS[key]) if key in _LOCAL_KEYS else _KEYS.get(key)

    def _take_text(self, text: str) -> Input | None:
        self._typing = True
        if len(text) > _LONGEST_PASTE:
            self.release()
            self._lines.attach(text)
        else:
            self._editor.draft += text
        return None

    def _read_line(self, seconds: float, *, as_goal: bool) -> Input | Local | None:
        self._keyboard.listen(False)
        entered = self._editor.read(*(("goal", _GOAL_HINT) if as_goal else ("say", _SAY_HINT)), seconds)
        if isinstance(entered, Pasted) and not self._has_ticket(entered.text):
            return self._take_text(entered.text)
        if entered is None or isinstance(entered, Pasted):
            return entered
        if entered is Signal.SUSPEND:
            self._keyboard.suspend()
            return None
        if entered is Signal.SHOW_DIFF:
            return Local("diff")
        self._typing = False
        if isinstance(entered, Signal) and self._lines.attachments:
            self._lines.attachments.clear()
            self._ui.note("nothing is attached now")
        elif entered is Signal.QUIT and as_goal:
            return Control.QUIT
        if isinstance(entered, Signal) or not entered:
            return None
        if self._has_ticket(entered):  # the terminal did not mark the paste
            return Pasted(entered)
        given = self._lines.read(entered, as_goal=as_goal)
        if isinstance(given, Goal | Say):
            self._under_way = entered
        self._typing = given is None and not as_goal  # the person has more to type
        if isinstance(given, Goal) and not self._goals and not given.question:
            raise DwchError("this command follows one piece of work", hint="quit, then: dwch watch")
        return given

    def _carry_out(self, command: Local, view: View) -> Input | None:
        self.release()
        diff = view.diff
        if command.name == "help":
            self._ui.note(_HELP)
        elif command.name == "new":
            self._ui.note("the next goal opens a new chat")
        elif command.name == "diff" and diff:
            show_diff(self._ui.console, diff)
        elif command.name == "review" and view.task and (not diff or diff.closed):
            return Control.REVIEW
        elif not diff:
            self._ui.note("nothing has changed so far")
        elif command.name == "edit" and diff.closed:
            self._ui.note("this task has changed nothing so far")
        elif command.name == "edit":
            self._choose_file([file.path for file in diff.files if file.status != "deleted"])
        else:
            hunks = HunkReview(self._harness, self._key, self._line)
            review, self._to_edit = hunks.run(diff), hunks.to_edit
            if review or self._to_edit:
                return review
            if hunks.has_ticked:
                return Control.STATE_CHANGED
        if command.name != "new" and view.task and not self._to_edit:
            self._ui.console.print(Text.assemble((view.now, "bold yellow"), (f"  {self.legend(view)}", "dim")))
        return None

    def _choose_file(self, paths: list[str]) -> None:
        if len(paths) > 1:
            choices = {**{path: path for path in paths}, "": "None"}
            paths = [*filter(None, [self._ui.choose("Which file?", choices, default="")])]
        self._to_edit = paths

    def _edit(self) -> Input | None:
        self.release()
        paths, self._to_edit = self._to_edit, []
        git, root = self._harness.get(Git).program, self._harness.root
        before = [self._harness.read(path) for path in paths]
        for path, state in zip(paths, before, strict=True):
            if state and not state.symlink:
                open_editor(git, root / path, self._harness.env, root)
        if before != [self._harness.read(path) for path in paths]:
            return Control.VERIFY
        self._ui.note("nothing was edited")
        return None

    def _key(self, keys: tuple[str, ...]) -> str:
        self._keyboard.listen(True)
        while (key := self._keyboard.read(1)) not in keys:
            pass
        return str(key)

    def _line(self, label: str) -> str:
        self._keyboard.listen(False)
        while isinstance(entered := self._editor.read(label, "Enter for nothing", 1), Pasted | None):
            if entered:
                self._editor.draft += entered.text
        return entered if isinstance(entered, str) else ""

    def _stays_out(self, pasted: str) -> bool:
        return len(pasted) > _LONGEST_PASTE or self._has_ticket(pasted)

    def _has_ticket(self, text: str) -> bool:
        return "REPLY:" in text and bool(self._harness.parse(text).ticket)
