"""A daily cap on the tokens that a project spends on API models."""

from __future__ import annotations

from datetime import UTC, datetime

from dwch.hookspecs import WEB, Harness, ModelGate, Refusal, Request, Setting, Tokens, hookimpl

DAILY = Setting(
    "token_cap.daily",
    int,
    1_000_000,
    "The tokens that this project may spend on API models in one day.",
    tighten=min,
    validate=lambda tokens: None if tokens >= 0 else "cannot be below 0",
)
_BUCKETS = ("uncached", "cache_read", "cache_write", "output")
_WARN_AT = 0.8


@hookimpl
def dwch_settings() -> list[Setting[int]]:
    return [DAILY]


@hookimpl
def dwch_model_gates(harness: Harness) -> list[ModelGate]:
    def judge(request: Request) -> Refusal | None:
        if request.model == WEB:
            return None
        cap, spent = harness.setting(DAILY), _spent_today(harness)
        # The budget has not cut the sections yet, so only those that it never cuts are sure to be sent.
        needed = sum(harness.get(Tokens).count([each.text for each in request.sections if each.rank is None]))
        if spent + needed >= cap:
            way_out = f"wait for midnight, or raise {DAILY.name}"
            return Refusal(
                f"this would pass the daily cap of {cap:,} tokens ({spent:,} spent); {way_out}", mendable=False
            )
        if spent >= cap * _WARN_AT:
            harness.ui.warn(f"{_WARN_AT:.0%} of the daily cap of {cap:,} tokens is spent")
        return None

    return [ModelGate("token-cap", judge)]


def _spent_today(harness: Harness) -> int:
    midnight = datetime.now().replace(hour=0, minute=0, second=0, microsecond=0).astimezone(UTC)
    entries = harness.journal.entries("usage", since=midnight.isoformat(timespec="microseconds"))
    return sum(entry.data.get(bucket, 0) for entry in entries for bucket in _BUCKETS)
