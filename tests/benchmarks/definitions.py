"""For how many of a repository's real commits dwch would ask about an edit to what a check runs."""

import argparse

from commits import add_arguments, count_questions

from dwch.builtin_plugins.checks.definitions.edits import Edits


def questions(ctx):
    return Edits(ctx).questions()


if __name__ == "__main__":
    add_arguments(parser := argparse.ArgumentParser(description=__doc__))
    count_questions(parser.parse_args(), questions, with_goal=False)
