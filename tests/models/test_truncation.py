"""A server that drops a part of the chat, beside sound servers whose counts only look as if they did."""

import itertools
import os
import random
import re
from contextlib import nullcontext

import pytest

from dwch.builtin_plugins.tokens.estimate import estimate
from dwch.hookspecs import UnavailableError
from models.asking import ask, usage
from models.server import events
from support import block

LINE = "The cart adds up the price of each item, and then applies the tax.\n"
RUN = ("run", "--provider", "local", "--model", "coder")


@pytest.fixture
def project(dwch_project, server):
    server.repeats_numbers = False
    return server.serve(dwch_project({"a.txt": "one\n", "long.txt": LINE * 500}), "coder", settings="retries = 0\n")


def counting(count, reply="fine"):
    """A server whose usage is `count` of the messages' texts."""

    def answer(request):
        reported = count([message["content"] for message in request.body["messages"]])
        request.stream(*events(reply, usage=reported if isinstance(reported, dict) else {"prompt_tokens": reported}))

    return answer


def tokens(texts):
    return sum(map(len, texts)) // 4


def chat(project, *lengths):
    """Each turn has that many lines, and a harness of its own, as after a restart."""
    for lines in lengths:
        harness = project.harness()
        harness.journal.add("reply", text=ask(harness, LINE * lines).text, ticket="")


def cutting_to(context):
    return lambda texts: min(tokens(texts), context)


def halving(context):
    """As Ollama does: it drops the oldest messages, and cuts a last one that is too long to half of the context."""
    return lambda texts: context // 2 if (count := keeping_the_end(context)(texts)) > context else count


def keeping_the_end(context):
    def count(texts):
        while len(texts) > 1 and tokens(texts) > context:
            texts = texts[1:]
        return tokens(texts)

    return count


def keeping_both_ends(context):
    return lambda texts: tokens(texts) if tokens(texts) <= context else min(tokens([texts[0], texts[-1]]), context)


def dropping_halves(context):
    """As older versions of llama.cpp do. More words at the start raise this count, although they are never read."""
    half = context // 2
    return lambda texts: tokens(texts) if tokens(texts) < context else half + tokens(texts) % half


def leaving_out_its_cache(context=10**9):
    earlier = [""]

    def count(texts):
        text = "".join(texts)[-context * 4 :]
        cached = max(len(os.path.commonprefix([text, each])) for each in earlier)  # noqa: RUF071
        earlier.append(text)
        return (len(text) - cached) // 4

    return count


def test_the_answer_to_a_cut_prompt_never_lands_and_a_larger_context_mends_it(project, server):
    change = block("FILE:a.txt", "two\n")
    server.script("coder", counting(lambda texts: min(tokens(texts), 2048), change))
    project.run("ask", "Say two", "a.txt", "long.txt").expect(0)
    for _ in range(2):
        project.run(*RUN).expect(2, "read only 2,048 tokens", "OLLAMA_CONTEXT_LENGTH")
        assert project.read("a.txt") == "one\n"
    server.script("coder", counting(tokens, change))
    project.run(*RUN).expect(0)
    assert project.read("a.txt") == "two\n"


TRUNCATING = {
    "a small part": (cutting_to(4096), [250]),
    "to half the context": (halving(4096), [250]),
    "many times the context": (halving(1000), [400]),
    "whole halves of the context": (dropping_halves(4096), [300]),
    "to a count that never changes": (lambda texts: 2777, [400]),
    "a small part, to an odd size": (cutting_to(6500), [400]),
    "a small part, to a small odd size": (cutting_to(1650), [100]),
    "in a later turn": (cutting_to(4096), [230, 20]),
    "a small part of a later turn, to an odd size": (cutting_to(5230), [200, 3, 100]),
    "the oldest message": (keeping_the_end(4096), [210, 40]),
    "a small oldest message": (keeping_the_end(8192), [60, 400, 30]),
    "an oldest message that a long one hides": (keeping_the_end(16384), [100, 500, 400]),
    "the middle": (keeping_both_ends(8192), [300, 100, 110]),
    "with its cache left out": (leaving_out_its_cache(4096), [200, 50]),
}


@pytest.mark.parametrize(("count", "lengths"), TRUNCATING.values(), ids=TRUNCATING)
def test_each_way_of_truncating_is_found(project, server, count, lengths):
    server.script("coder", counting(count))
    chat(project, *lengths[:-1])
    with pytest.raises(UnavailableError, match="read only"):
        chat(project, lengths[-1])


def test_text_that_joins_the_last_message_is_counted(project, server):
    server.script("coder", counting(cutting_to(5230)))
    chat(project, 200)
    ask(project.harness(), LINE * 10)
    with pytest.raises(UnavailableError, match="read only"):
        ask(project.harness(), LINE * 105)


@pytest.mark.parametrize("new_chat", [True, False])
def test_a_server_that_is_started_again_with_a_smaller_context_is_found(project, server, new_chat):
    server.script("coder", counting(tokens))
    chat(project, *([400, 3] if new_chat else [300, 3]))
    server.script("coder", counting(cutting_to(5777)))
    with pytest.raises(UnavailableError, match="read only 5,777"):
        ask(project.harness().derive(chat="new") if new_chat else project.harness(), LINE * (350 if new_chat else 40))


@pytest.mark.parametrize("way", [cutting_to, halving, dropping_halves, keeping_both_ends])
def test_a_chat_is_taken_until_it_outgrows_a_context_of_any_size(project, server, way):
    source = random.Random(way.__name__)
    for number in range(3):
        context = source.randrange(2000, 6000)
        server.script("coder", counting(way(context)))
        harness, size = project.harness().derive(chat=f"chat-{number}"), 0
        with pytest.raises(UnavailableError, match=r"read only|no room"):
            while size <= context:
                first, lines = len(server.requests), source.randrange(20, 90)
                harness.journal.add("reply", text=ask(harness, LINE * lines).text, ticket="")
                size = tokens([server.requests[first].conversation])
        assert tokens([server.requests[first].conversation]) > context - 300


def cached_apart(share):
    def count(texts):
        cached = int(tokens(texts) * share)
        return {"prompt_tokens": tokens(texts) - cached, "prompt_tokens_details": {"cached_tokens": cached}}

    return count


SOUND = {
    "a usual tokenizer": tokens,
    "a wasteful tokenizer": lambda texts: tokens(texts) * 3 // 2,
    "the same as the estimate": lambda texts: sum(map(estimate, texts)),
    "a thrifty tokenizer": lambda texts: tokens(texts) // 2,
    "a long template": lambda texts: 600 + tokens(texts) + 5 * len(texts),
    "most tokens cached apart": cached_apart(0.9),
    "some tokens cached apart": cached_apart(0.45),
}


@pytest.mark.parametrize("count", SOUND.values(), ids=SOUND)
def test_a_sound_server_gets_each_text_only_once_more_outside_its_cache(project, server, count):
    server.script("coder", counting(count))
    chat(project, 200, 3, 50, 20)
    extra = [request.conversation for request in server.requests if "max_tokens" in request.body]
    assert len(extra) == len(server.requests) - 4 == 4 + 2 + 2 + 2
    chats = tuple(request.conversation for request in server.requests if "max_tokens" not in request.body)
    assert 272 <= "".join(each for each in extra if not each.startswith(chats)).count(LINE) <= 273
    assert "control" not in "".join(request.conversation for request in server.requests)


def routing():
    templates = itertools.cycle([0, 60, 30, 60, 0])
    return lambda texts: tokens(texts) + next(templates)


@pytest.mark.parametrize("count", [leaving_out_its_cache(), routing()], ids=["its cache left out", "a router"])
def test_a_low_count_that_has_another_cause_costs_one_more_request(project, server, count):
    server.script("coder", counting(count))
    chat(project, 200, 3, 50, 20, 20)
    assert len(server.requests) <= len(usage(project.harness())) <= 5 + (3 + 2 + 3) + 2 * 5


@pytest.mark.parametrize("seed", range(3))
def test_a_router_whose_servers_count_differently_is_not_accused(project, server, seed):
    source = random.Random(seed)
    server.script("coder", counting(lambda texts: tokens(texts) + 5 * len(texts) + source.choice([0, 60])))
    chat(project, 200, *[5] * 20)
    shares = itertools.chain([1, 1, 1.1, 1.1], itertools.repeat(1))
    server.script("coder", counting(lambda texts: int(tokens(texts) * next(shares))))
    assert ask(project.harness().derive(chat="two-tokenizers"), LINE * 500).text == "fine"


def test_a_server_that_refuses_a_longer_chat_may_have_cut_it_while_it_wrote(project, server):
    sound = counting(lambda texts: {"prompt_tokens": tokens(texts), "completion_tokens": 1500})
    server.script("coder", lambda each: each.fail(413) if tokens([each.conversation]) > 8000 else sound(each))
    assert ask(project.harness(), LINE * 340).text == "fine"
    with pytest.raises(UnavailableError, match="no room") as raised:
        ask(project.harness().derive(chat="longer"), LINE * 420)
    assert "refuses_long_chats" in raised.value.hint


def test_a_server_that_drops_the_middle_and_refuses_long_ends_is_found(project, server):
    def answer(request):
        texts = [message["content"] for message in request.body["messages"]]
        is_refused = len(texts) > 1 and tokens([texts[0], texts[-1]]) > 7000
        return request.fail(413) if is_refused else counting(keeping_both_ends(7000))(request)

    server.script("coder", answer)
    chat(project, 300, 80)
    with pytest.raises(UnavailableError, match="read only"):
        chat(project, 100)


def test_a_server_that_the_person_vouches_for_gets_no_extra_request(dwch_project, server):
    project = server.serve(dwch_project(), "coder", settings="refuses_long_chats = true\n")
    server.script("coder", counting(tokens))
    chat(project, 200, 3)
    assert len(server.requests) == 2


@pytest.mark.parametrize(("context", "fits"), [(4096, False), (4000, False), (4800, True), (8192, True)])
def test_the_reply_must_have_fitted_too(project, server, context, fits):
    count = cutting_to(context)
    server.script("coder", counting(lambda texts: {"prompt_tokens": count(texts), "completion_tokens": 1000}))
    with (
        nullcontext() if fits else pytest.raises(UnavailableError, match="no room to spare for a reply of 1,000 tokens")
    ):
        chat(project, 200)


def replying_at_length(count):
    return counting(lambda texts: {"prompt_tokens": count(texts), "completion_tokens": 500})


@pytest.mark.parametrize("way", [cutting_to, halving, dropping_halves, keeping_both_ends, leaving_out_its_cache])
def test_a_context_that_has_shrunk_is_found_although_only_the_reply_overflows(project, server, way):
    server.script("coder", replying_at_length(tokens))
    chat(project, 200, 20)
    size = max(tokens([each.conversation]) for each in server.requests if "max_tokens" not in each.body)
    server.script("coder", replying_at_length(way(size + 400)))
    with pytest.raises(UnavailableError, match="discarded"):
        chat(project, 3)


@pytest.mark.parametrize("lost", [1, 5, 20])
def test_a_cut_of_a_few_tokens_is_found(project, server, lost):
    server.script("coder", counting(tokens))
    for name in ("first", "second"):
        server.requests.clear()
        ask(project.harness().derive(chat=name), LINE * 200)
    server.script("coder", counting(cutting_to(tokens([server.requests[0].conversation]) - lost)))
    with pytest.raises(UnavailableError, match="discarded"):
        ask(project.harness().derive(chat="third"), LINE * 200)


def repeating(kept, figures, reply="fine"):
    """A server with no count, whose model reads what `kept` leaves of the messages."""

    def answer(request):
        read = "".join(kept([message["content"] for message in request.body["messages"]]))
        numbers = " ".join(re.findall("number: ([0-9]+)", read)) or "NONE"
        request.stream(*events(numbers if "Do none of this" in read else reply, usage=figures))

    return answer


def without(share, characters):
    """It drops what is over that size, from that share of the way through the chat."""

    def kept(texts):
        text, start = "".join(texts), int(characters * share)
        return [text[:start], text[start + max(len(text) - characters, 0) :]]

    return kept


@pytest.mark.parametrize("figures", [{}, {"prompt_tokens": 1}])
@pytest.mark.parametrize("share", [0, 0.01, 0.3, 0.5, 0.9, 1])
def test_with_no_count_a_cut_of_one_line_is_found_wherever_it_is(project, server, figures, share):
    server.script("coder", repeating(without(share, len(LINE) * 399), figures))
    with pytest.raises(UnavailableError, match="could not show"):
        chat(project, 400)
    assert ask(project.harness().derive(chat="shorter"), LINE * 290).text == "fine"


@pytest.mark.parametrize(
    "kept",
    [lambda texts: texts[1:], lambda texts: [texts[0], texts[-1]], lambda texts: texts[:3] + texts[4:]],
    ids=["all but the first", "both ends", "all but a later reply"],
)
def test_with_no_count_a_dropped_message_is_found(project, server, kept):
    server.script("coder", repeating(lambda texts: texts, {}))
    chat(project, 30, 30)
    server.script("coder", repeating(kept, {}))
    with pytest.raises(UnavailableError, match="could not show"):
        chat(project, 30)


def test_with_no_count_the_reply_must_have_fitted_too(project, server):
    server.script("coder", repeating(without(0.5, len(LINE) * 399), {}, reply=LINE * 120))
    with pytest.raises(UnavailableError, match="could not show"):
        chat(project, 290)


def test_with_no_count_a_refusal_of_the_longer_copy_is_no_proof(project, server):
    server.script("coder", "fine", lambda request: request.fail(413))
    with pytest.raises(UnavailableError, match="could not show"):
        chat(project, 100)


def test_the_numbers_cost_one_request_and_never_stand_in_the_files_that_the_model_edits(project, server):
    server.script("coder", repeating(lambda texts: texts, {}))
    chat(project, 100, 400)
    assert ["Control number" in request.conversation for request in server.requests] == [False, True, False, True]


def test_numbers_that_a_model_missed_can_come_in_its_second_answer(project, server):
    def giving(part):
        return lambda request: " ".join(re.findall("number: ([0-9]+)", request.conversation)[part])

    server.script("coder", "fine", giving(slice(1, None)), giving(slice(1)))
    assert ask(project.harness(), LINE * 100).text == "fine"


def test_a_model_that_shows_nothing_is_not_believed_in_a_short_chat(project, server):
    server.script("coder", "fine")
    with pytest.raises(UnavailableError, match="could not show") as raised:
        chat(project, 100)
    assert "refuses_long_chats" in raised.value.hint


def with_only_the_ticket(kept, reply="fine"):
    """A server with no count, whose model ignores the control numbers but keeps to the form of a reply."""

    def answer(request):
        read = "".join(kept([message["content"] for message in request.body["messages"]]))
        return "\n".join([*re.findall(r"<<<REPLY:\w+>>>", read)[-1:], reply])

    return answer


@pytest.mark.parametrize(
    ("kept", "lengths", "is_taken"),
    [
        (lambda texts: texts, [30, 30, 30], True),
        (lambda texts: texts, [400], False),
        (lambda texts: ["".join(texts)[-4_000:]], [100], False),
        (lambda texts: [texts[0][:100], "".join(texts)[-4_000:]], [100], False),
        (without(0.5, len(LINE) * 99), [100], False),
        (lambda texts: texts[:1] + texts[-2:], [30, 30], False),
    ],
    ids=["whole", "too long to try", "the end", "the first tokens and the end", "all but a line", "both ends"],
)
def test_a_model_that_ignores_the_numbers_must_find_the_ticket_after_each(project, server, kept, lengths, is_taken):
    server.script("coder", with_only_the_ticket(kept))
    chat(project, *lengths[:-1])
    with nullcontext() if is_taken else pytest.raises(UnavailableError, match="could not show"):
        chat(project, lengths[-1])


def test_the_answer_to_a_short_cut_prompt_never_lands(project, server):
    change = block("FILE:a.txt", "two\n")
    project.run("ask", "Say two", "--only", "a.txt").expect(0)
    server.script("coder", with_only_the_ticket(lambda texts: [texts[-1][-1_000:]], change))
    project.run(*RUN).expect(2, "discarded")
    assert project.read("a.txt") == "one\n"
    server.script("coder", with_only_the_ticket(lambda texts: texts, change))
    project.run(*RUN).expect(0)
    assert project.read("a.txt") == "two\n"


def test_the_first_reply_is_the_one_taken(project, server):
    server.script("coder", counting(tokens, "first"), counting(tokens, "second"))
    assert ask(project.harness(), LINE * 200).text == "first"
    assert server.requests[1].body["max_tokens"] == 16


def test_a_server_that_takes_no_short_limit_can_be_tested(project, server):
    sound = counting(tokens)
    server.script("coder", lambda request: request.fail(400) if "max_tokens" in request.body else sound(request))
    assert ask(project.harness(), LINE * 200).text == "fine"
