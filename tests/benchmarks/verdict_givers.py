"""For how many of a repository's real commits dwch would ask about a function through which tests give a verdict."""

import argparse

from commits import add_arguments, count_questions

from dwch.builtin_plugins.checks.blame import verdict_givers
from dwch.builtin_plugins.checks.suites.detection import survey
from dwch.hookspecs import Suite


def questions(ctx):
    return verdict_givers.questions(ctx, survey(ctx.harness), Suite(()))


if __name__ == "__main__":
    add_arguments(parser := argparse.ArgumentParser(description=__doc__))
    count_questions(parser.parse_args(), questions)
