"""For how many of a repository's real commits dwch would ask about a list that got shorter under a test."""

import argparse

from commits import add_arguments, count_questions

from dwch.builtin_plugins.checks.blame import shorter_lists
from dwch.builtin_plugins.checks.suites.detection import survey


def questions(ctx):
    return [question for _, question in shorter_lists.questions(shorter_lists.find(ctx, survey(ctx.harness)), "")]


if __name__ == "__main__":
    add_arguments(parser := argparse.ArgumentParser(description=__doc__))
    count_questions(parser.parse_args(), questions)
