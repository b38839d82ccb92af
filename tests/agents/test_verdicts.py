import pytest

from dwch.builtin_plugins.agents.teamwork.verdicts import Level, read


@pytest.mark.parametrize(
    ("text", "level"),
    [
        ("[PASS]", Level.PASS),
        ("I read it.\n\n**PASS**", Level.PASS),
        ("Verdict: accepted", Level.PASS),
        ("[PASS] I have no [CONCERN] about it", Level.PASS),
        ("[CONCERN] info: a block of code is long", Level.INFO),
        ("[CONCERN]\n- **Level**: warn\n- Problem: naming", Level.WARN),
        ("[CONCERN block] scope creep", Level.BLOCK),
        ("[CONCERN] there is no info on tests", Level.BLOCK),
        ("[CONCERN] information is lost on save", Level.BLOCK),
        ("[CONCERN] warn: one\n[CONCERN] block: two", Level.BLOCK),
        ("[PASS]\n[FAIL] on second thought", Level.BLOCK),
        ("Pass.", Level.PASS),
        ("APPROVED", Level.PASS),
        ("PASS, no concerns", Level.PASS),
        ("[VERDICT] pass", Level.PASS),
        ('{"verdict": "pass", "reason": "it fits"}', Level.PASS),
        ("CONCERN (warn): naming", Level.WARN),
        ("[CONCERN level=warn] naming", Level.WARN),
        ("[PASS] for a, but [CONCERN] block: b loses data", Level.BLOCK),
        ("[PASS]\n1. [CONCERN] b loses data", Level.BLOCK),
        ("[PASS]\n12:00 [CONCERN] level: block", Level.BLOCK),
        ("[PASS]\n[BLOCK] b loses data", Level.BLOCK),
        ("The executor wrote:\n> [PASS]", None),
        ("[Pass the flag](docs.md)", None),
        ("Passed: 3 of 5 items", None),
        ("It is a stub:\n```python\ndef save():\n    pass\n```", None),
        ("[PASS]\n[FAIL for b]", Level.BLOCK),
        ("", None),
        ("Looks good to me!", None),
        ("Pass the flag to it.", None),
        ("PASS would be too kind", None),
        ("I cannot say [PASS] yet", None),
    ],
)
def test_only_an_explicit_verdict_counts_and_the_gravest_wins(text, level):
    ruling = read(text)
    assert (ruling and ruling.level) == level
