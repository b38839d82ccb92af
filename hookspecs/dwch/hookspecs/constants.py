"""Numbers and paths that several plugins must agree on."""

from enum import IntEnum

OWN_FOLDER = ".harness"
CONFIG_FILE = f"{OWN_FOLDER}/config.toml"
STATE_FILE = f"{OWN_FOLDER}/state.toml"
NOTES_FILE = f"{OWN_FOLDER}/notes.md"
DATA_FOLDER = f"{OWN_FOLDER}/data"
"""Caches and other files that are safe to delete."""

PROJECT_CONFTEST = f"{OWN_FOLDER}/conftest.py"
FOLDER_CONFTEST = "dwch_conftest.py"

MAX_REPLY_BYTES = 50 * 2**20
MAX_FILE_BYTES = 10 * 2**20
MAX_BLOCKS = 2000
MAX_ATTACHMENT_BYTES = 2 * 2**20

MASK_PATTERN = r"\[dwch-masked:[a-z-]+\]"
"""What stands in a prompt in place of a secret."""

AFTER_HOOK = "after-pre-commit"
"""`Processes.git_commit` runs a shell script of this name, beside the index, after the pre-commit hook passes."""
SCRIPT_LABEL = "run"
"""The label of a change that a model's script made. The journal stores it."""
FORMAT_LABEL = "format"
"""The label of a change that the project's formatter made. The journal stores it."""
RESUME_LABEL = "resume"
"""The label of the change that brings back a paused task. The journal stores it."""
BASELINE_LABEL = "baseline"
"""The label of the empty change that the checks get when they record a baseline."""

JOURNAL_FOLDER = "journal"
"""In the store."""

MIRRORED_MARK = "checkpoints-mirrored"
"""In the vault's folder, while a checkpoint's file that goes missing must be put back."""

WITHHELD_COPIES = "withheld-copies"
"""In the store: the files that may hold withheld data whose original is gone. A NUL ends each path."""
CONTRACT_SEAL = "safe.seal"
"""In the store. It holds the digest of the open contract."""

ROOT_ROLE = "root"
"""The role of the main chat. The journal stores it."""
QUESTION_ROLE = "question"
"""The role of a side chat that answers one question. The journal stores it."""
QUESTION_KEY = "question"
"""The key of the section that holds the person's question. The journal stores it."""
FILE_KEY = "file:"
"""How the key of a section from `Excerpts` begins. The journal stores it."""
REPLY_FORMAT_LAYER = "contract"
"""The name of the layer, and of its section, that teaches a model the reply format."""


class Position(IntEnum):
    """Values of `Section.layer`: where a section stands in a prompt. Any other number works too."""

    HEADING = 0
    REPLY_FORMAT = 1
    COMMANDS = 2
    SESSION = 3
    BACKGROUND = 4
    TASK = 5
    """The material of the work: files, attachments and answers."""
    NOTES = 6
    LAST_WORDS = 7
    GOAL = 8
    """What the model is to do. It stands after its material, where a model heeds it best."""
    TICKET = 9


class Rank(IntEnum):
    """Values of `Section.rank`: when room runs out, the lowest goes first. Any other number works too."""

    SPARE_FILES = 5
    NOTES = 10
    SKILLS = 15
    ESSENTIALS = 20
    TREE = 29
    MAP = 30
    BEST_GUESS = 35
    COMMITS = 40
    DEVIATIONS = 45
    REPORTS = 50
    DESIGN = 60
    NAMED_FILES = 80
    TASK_FILES = 89
    ASKED_FOR = 90


class FilterOrder(IntEnum):
    """Values of `ReplyFilter.order` for the built-in filters. A plugin's filter can stand between them."""

    MARKERS = 100
    DIALECTS = 200
    REPAIRS = 300
    EDIT_PAIRS = 400
    LEFTOVERS = 900


def is_folder_conftest(path: str) -> bool:
    """In any letter case, because Windows and macOS would load it."""
    return path.rpartition("/")[2].casefold() == FOLDER_CONFTEST
