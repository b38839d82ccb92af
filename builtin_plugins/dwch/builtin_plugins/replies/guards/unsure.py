"""What becomes of a doubt that the person should judge."""

from dwch.hookspecs import Harness, Question, Refusal


def question_or_refusal(harness: Harness, path: str, doubt: str, remedy: str) -> Question | Refusal:
    """With `--yes` in a loop nobody would look, so the doubt goes to the model."""
    if harness.looping and harness.yes:
        return Refusal(f"{doubt}; {remedy}", path=path)
    return Question(doubt, path=path)
