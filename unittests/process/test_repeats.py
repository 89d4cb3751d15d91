"""One seed gives one report. GPUMOCK_TEST_REPEATS=100 makes the test thorough."""

import os
import re

import pytest

REPEATS = int(os.environ.get("GPUMOCK_TEST_REPEATS", 4))


def without_addresses(text):
    return re.sub(r"0x[0-9a-f]{8,}", "ADDRESS", text)


def events_of(trace):
    """Times are the host's, and the system numbers processes and threads."""
    tracks, events = {}, []
    for event in trace["traceEvents"]:
        kept = {key: event[key] for key in event.keys() - {"ts", "dur", "pid", "tid", "id"}}
        track = tracks.setdefault(event["tid"], len(tracks))
        events.append(without_addresses(f"{track} {sorted(kept.items())}"))
    return events


def outcome(user, plugin, schedule, seed=7):
    options = ["--schedule", schedule, "--seed", seed, "--json", "report.json", "--trace", "trace"]
    steps = ["open", plugin, "work", "mistakes", "mistakes"]
    text = user.run(86, "gpumock", "run", *options, "--", "process_host", *steps)
    report = (user.folder / "report.json").read_text()
    return without_addresses(text), without_addresses(report), events_of(user.report("trace"))


@pytest.mark.parametrize("schedule", ["eager", "lazy", "random"])
def test_text_json_and_trace_are_the_same_each_time(user, plugin, schedule):
    first = outcome(user, plugin, schedule)
    assert {"race", "leak"} <= user.rules()
    for repeat in range(1, REPEATS):
        # Another order of heap addresses, which randomising their base never gives.
        user.variables["GLIBC_TUNABLES"] = f"glibc.malloc.tcache_count={repeat % 8}"
        assert outcome(user, plugin, schedule) == first


def test_another_seed_gives_another_order(user, plugin):
    assert outcome(user, plugin, "random", 1) != outcome(user, plugin, "random", 2)
