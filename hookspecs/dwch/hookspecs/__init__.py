"""The public API of dwch: hooks, records, protocols and errors. `docs/plugins/api.md` lists it.

Of the submodules, only `events`, `front_end`, `grammar` and `widgets` are public.
`NAME as NAME` marks a name as public.
"""

import importlib
import inspect
import typing

from dwch.hookspecs.changes import Access as Access
from dwch.hookspecs.changes import Change as Change
from dwch.hookspecs.changes import FileChange as FileChange
from dwch.hookspecs.changes import FileState as FileState
from dwch.hookspecs.changes import Origin as Origin
from dwch.hookspecs.changes import Question as Question
from dwch.hookspecs.constants import CONFIG_FILE as CONFIG_FILE
from dwch.hookspecs.constants import DATA_FOLDER as DATA_FOLDER
from dwch.hookspecs.constants import FOLDER_CONFTEST as FOLDER_CONFTEST
from dwch.hookspecs.constants import MAX_BLOCKS as MAX_BLOCKS
from dwch.hookspecs.constants import MAX_FILE_BYTES as MAX_FILE_BYTES
from dwch.hookspecs.constants import MAX_REPLY_BYTES as MAX_REPLY_BYTES
from dwch.hookspecs.constants import NOTES_FILE as NOTES_FILE
from dwch.hookspecs.constants import OWN_FOLDER as OWN_FOLDER
from dwch.hookspecs.constants import PROJECT_CONFTEST as PROJECT_CONFTEST
from dwch.hookspecs.constants import STATE_FILE as STATE_FILE
from dwch.hookspecs.constants import FilterOrder as FilterOrder
from dwch.hookspecs.constants import Position as Position
from dwch.hookspecs.constants import Rank as Rank
from dwch.hookspecs.errors import DwchError as DwchError
from dwch.hookspecs.errors import Refusal as Refusal
from dwch.hookspecs.errors import RefusedError as RefusedError
from dwch.hookspecs.errors import TryAgainError as TryAgainError
from dwch.hookspecs.errors import UnavailableError as UnavailableError
from dwch.hookspecs.fitting import most_that_fit as most_that_fit
from dwch.hookspecs.harness import Actor as Actor
from dwch.hookspecs.harness import Harness as Harness
from dwch.hookspecs.harness import Terminal as Terminal
from dwch.hookspecs.journal import Entry as Entry
from dwch.hookspecs.journal import Journal as Journal
from dwch.hookspecs.prompts import WEB as WEB
from dwch.hookspecs.prompts import Brief as Brief
from dwch.hookspecs.prompts import Channel as Channel
from dwch.hookspecs.prompts import Outcome as Outcome
from dwch.hookspecs.prompts import Prompt as Prompt
from dwch.hookspecs.prompts import Request as Request
from dwch.hookspecs.prompts import Section as Section
from dwch.hookspecs.prompts import SectionKind as SectionKind
from dwch.hookspecs.prompts import Source as Source
from dwch.hookspecs.records import BlockKind as BlockKind
from dwch.hookspecs.records import Category as Category
from dwch.hookspecs.records import ChangeReview as ChangeReview
from dwch.hookspecs.records import Check as Check
from dwch.hookspecs.records import Command as Command
from dwch.hookspecs.records import Layer as Layer
from dwch.hookspecs.records import ModelGate as ModelGate
from dwch.hookspecs.records import PathPolicy as PathPolicy
from dwch.hookspecs.records import Preparation as Preparation
from dwch.hookspecs.records import Provider as Provider
from dwch.hookspecs.records import Record as Record
from dwch.hookspecs.records import ReplyFilter as ReplyFilter
from dwch.hookspecs.records import Service as Service
from dwch.hookspecs.records import Setting as Setting
from dwch.hookspecs.records import above_zero as above_zero
from dwch.hookspecs.records import inside_project as inside_project
from dwch.hookspecs.services.applier import Applier as Applier
from dwch.hookspecs.services.cache import Cache as Cache
from dwch.hookspecs.services.chats import ChatProfile as ChatProfile
from dwch.hookspecs.services.chats import Chats as Chats
from dwch.hookspecs.services.checkpoints import CheckpointBackend as CheckpointBackend
from dwch.hookspecs.services.checkpoints import Checkpoints as Checkpoints
from dwch.hookspecs.services.checkpoints import Snapshots as Snapshots
from dwch.hookspecs.services.clipboard import Clipboard as Clipboard
from dwch.hookspecs.services.files import Consent as Consent
from dwch.hookspecs.services.files import Excerpts as Excerpts
from dwch.hookspecs.services.files import Masks as Masks
from dwch.hookspecs.services.files import Tokens as Tokens
from dwch.hookspecs.services.formatting import Formatter as Formatter
from dwch.hookspecs.services.formatting import Formatting as Formatting
from dwch.hookspecs.services.git import Git as Git
from dwch.hookspecs.services.git import Inventory as Inventory
from dwch.hookspecs.services.guards import Contracts as Contracts
from dwch.hookspecs.services.guards import GuardFile as GuardFile
from dwch.hookspecs.services.guards import Host as Host
from dwch.hookspecs.services.guards import Scripts as Scripts
from dwch.hookspecs.services.guards import UnfinishedShell as UnfinishedShell
from dwch.hookspecs.services.guards import Vault as Vault
from dwch.hookspecs.services.handover import Handover as Handover
from dwch.hookspecs.services.outlines import Language as Language
from dwch.hookspecs.services.outlines import Outlines as Outlines
from dwch.hookspecs.services.page import Page as Page
from dwch.hookspecs.services.page import Panel as Panel
from dwch.hookspecs.services.plugins import PluginInfo as PluginInfo
from dwch.hookspecs.services.plugins import Plugins as Plugins
from dwch.hookspecs.services.plugins import Trust as Trust
from dwch.hookspecs.services.processes import Credentials as Credentials
from dwch.hookspecs.services.processes import Processes as Processes
from dwch.hookspecs.services.processes import ToolCache as ToolCache
from dwch.hookspecs.services.steering import Attachments as Attachments
from dwch.hookspecs.services.steering import History as History
from dwch.hookspecs.services.steering import Places as Places
from dwch.hookspecs.services.steering import Steering as Steering
from dwch.hookspecs.services.turns import Limits as Limits
from dwch.hookspecs.services.turns import Ticks as Ticks
from dwch.hookspecs.services.turns import Turns as Turns
from dwch.hookspecs.services.verifier import Probe as Probe
from dwch.hookspecs.services.verifier import TestRunner as TestRunner
from dwch.hookspecs.services.verifier import Verifier as Verifier
from dwch.hookspecs.services.workflow import CommitMode as CommitMode
from dwch.hookspecs.services.workflow import Interface as Interface
from dwch.hookspecs.services.workflow import NothingApplied as NothingApplied
from dwch.hookspecs.services.workflow import Phase as Phase
from dwch.hookspecs.services.workflow import PhaseKind as PhaseKind
from dwch.hookspecs.services.workflow import Step as Step
from dwch.hookspecs.services.workflow import StepKind as StepKind
from dwch.hookspecs.services.workflow import Task as Task
from dwch.hookspecs.services.workflow import Workflow as Workflow
from dwch.hookspecs.specs import hookimpl as hookimpl
from dwch.hookspecs.stored import dump_stored as dump_stored
from dwch.hookspecs.stored import parse_stored as parse_stored
from dwch.hookspecs.text import Text as Text
from dwch.hookspecs.text import convert as convert
from dwch.hookspecs.text import decode as decode
from dwch.hookspecs.text import did_you_mean as did_you_mean
from dwch.hookspecs.text import digest as digest
from dwch.hookspecs.text import fenced as fenced
from dwch.hookspecs.text import name_some as name_some
from dwch.hookspecs.text import normalise as normalise
from dwch.hookspecs.text import one_line as one_line
from dwch.hookspecs.text import printable as printable
from dwch.hookspecs.text import read_text as read_text
from dwch.hookspecs.text import unknown_keys as unknown_keys
from dwch.hookspecs.toml import parse_toml as parse_toml

if typing.TYPE_CHECKING:
    from dwch.hookspecs.asking import AskRequest as AskRequest
    from dwch.hookspecs.asking import Attachment as Attachment
    from dwch.hookspecs.asking import Place as Place
    from dwch.hookspecs.asking import PromptContents as PromptContents
    from dwch.hookspecs.asking import PromptFile as PromptFile
    from dwch.hookspecs.blocks import Block as Block
    from dwch.hookspecs.host_setup import HostFile as HostFile
    from dwch.hookspecs.host_setup import HostLaunch as HostLaunch
    from dwch.hookspecs.hosts import HostTool as HostTool
    from dwch.hookspecs.hosts import ToolKind as ToolKind
    from dwch.hookspecs.messages import Answer as Answer
    from dwch.hookspecs.messages import Delivery as Delivery
    from dwch.hookspecs.messages import Message as Message
    from dwch.hookspecs.messages import PromptPart as PromptPart
    from dwch.hookspecs.operations import Action as Action
    from dwch.hookspecs.operations import Applied as Applied
    from dwch.hookspecs.operations import Delete as Delete
    from dwch.hookspecs.operations import Edit as Edit
    from dwch.hookspecs.operations import Move as Move
    from dwch.hookspecs.operations import Operation as Operation
    from dwch.hookspecs.operations import Proposal as Proposal
    from dwch.hookspecs.operations import SetMode as SetMode
    from dwch.hookspecs.operations import Write as Write
    from dwch.hookspecs.parameters import Parameter as Parameter
    from dwch.hookspecs.replies import Reply as Reply
    from dwch.hookspecs.reports import CheckReport as CheckReport
    from dwch.hookspecs.runs import Ran as Ran
    from dwch.hookspecs.suites import Launch as Launch
    from dwch.hookspecs.suites import Progress as Progress
    from dwch.hookspecs.suites import Selection as Selection
    from dwch.hookspecs.suites import Suite as Suite
    from dwch.hookspecs.suites import SuiteResult as SuiteResult
    from dwch.hookspecs.suites import SuiteRun as SuiteRun
    from dwch.hookspecs.suites import Survey as Survey
    from dwch.hookspecs.symbols import Symbol as Symbol
    from dwch.hookspecs.symbols import SyntaxFault as SyntaxFault
    from dwch.hookspecs.verdicts import CheckContext as CheckContext
    from dwch.hookspecs.verdicts import CheckResult as CheckResult
    from dwch.hookspecs.verdicts import CommitResult as CommitResult
    from dwch.hookspecs.verdicts import ProbeResult as ProbeResult
    from dwch.hookspecs.verdicts import Verdict as Verdict
    from dwch.hookspecs.verdicts import Verification as Verification
else:
    # These load on first use: their dataclasses would add 30 ms to a command that needs none.
    _LAZY = {"Parameter": "parameters", "Symbol": "symbols", "SyntaxFault": "symbols"}
    _LAZY |= dict.fromkeys(("Answer", "Delivery", "Message", "PromptPart"), "messages")
    _LAZY |= dict.fromkeys(("CheckContext", "CheckResult", "Verdict", "Verification"), "verdicts")
    _LAZY |= dict.fromkeys(("CommitResult", "ProbeResult"), "verdicts")
    _LAZY |= {"CheckReport": "reports", "Ran": "runs"}
    _LAZY |= {"HostFile": "host_setup", "HostLaunch": "host_setup", "HostTool": "hosts", "ToolKind": "hosts"}
    _LAZY |= dict.fromkeys(("AskRequest", "Attachment", "Place", "PromptContents", "PromptFile"), "asking")
    _LAZY |= {"Block": "blocks", "Reply": "replies"}
    _LAZY |= dict.fromkeys(("Applied", "Proposal", "Operation"), "operations")
    _LAZY |= dict.fromkeys(("Action", "Delete", "Edit", "Move", "SetMode", "Write"), "operations")
    _LAZY |= dict.fromkeys(("Launch", "Progress", "Selection", "Suite", "SuiteResult", "SuiteRun", "Survey"), "suites")

    __all__ = [name for name, value in globals().items() if not name.startswith("_") and not inspect.ismodule(value)]
    __all__ += _LAZY

    def __getattr__(name):
        if name not in _LAZY:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{__name__}.{_LAZY[name]}"), name)
