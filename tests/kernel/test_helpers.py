import pytest

from dwch.hookspecs import DwchError, dump_stored, inside_project, most_that_fit, name_some, one_line, parse_stored


def test_a_stored_file_is_whole_damaged_or_newer():
    content = dump_stored({"text": "é\udcff"}, 2)
    assert parse_stored(content, "f", 2) == {"version": 2, "text": "é\udcff"}
    assert [parse_stored(bad, "f", 2) for bad in (content[:-3], b"[]", b"{}", b"\xff")] == [None] * 4
    with pytest.raises(DwchError, match="f was written by a newer dwch"):
        parse_stored(content, "f", 1)


@pytest.mark.parametrize("limit", [0, 1, 50, 5000])
def test_what_fits_is_near_the_limit_and_not_over_it(limit):
    number = most_that_fit(lambda texts: [len(text.split()) for text in texts], lambda n: "word " * n, 1000, limit)
    assert 0.8 * min(limit, 1000) - 1 <= number <= min(limit, 1000)


def test_paths_that_could_leave_the_project():
    assert all(map(inside_project, ["/a", "C:a", "a\\..\\b", ["a", "../b"]]))
    assert inside_project(["a/b", "..a", ""]) is None


def test_names_for_messages():
    assert name_some(["a", "b", "c"], 2) == "a, b and 1 more"
    assert one_line("a\nb\x1b") == "a\\nb\\x1b"
