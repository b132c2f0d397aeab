"""Compares `stall` events with the beats of a timer in the loop, which fires once in a turn."""

SHORTEST_NS = 20_000_000


def span(stall):
    return stall["ts_ns"] - stall["duration_ns"], stall["ts_ns"]


def overlap(stall, start, end):
    began, ended = span(stall)
    return max(0, min(ended, end) - max(began, start))


def covering(stalls, start, end, share=0.99):
    """Stalls must cover that share of the time. Returns the one that covers most."""
    assert sum(overlap(stall, start, end) for stall in stalls) >= share * (end - start)
    # On a busy machine, a part may be for want of a CPU.
    return max(stalls, key=lambda stall: (stall["cause"] != "cpu") * overlap(stall, start, end))


def check(stalls, beats, ends_with_thread=False):
    """No stall while the heart beat, and no pause of it without one."""
    for stall in stalls:
        start, end = span(stall)
        assert sum(start < beat < end for beat in beats[1:-1]) <= 1, stall
        if stall["state"] != "preempted" and not (ends_with_thread and end > beats[-1]):
            assert end > beats[0] and start < beats[-1], stall
    for start, end in zip(beats, beats[1:], strict=False):
        # A pause takes in the turns of both beats and one between, each of which may be short.
        unexplained = end - start - sum(overlap(stall, start, end) for stall in stalls)
        assert unexplained < 3 * SHORTEST_NS, (start, end)
