"""Ratios with their spread, and how they stand against the targets."""

import statistics

missed = []


def spread(values):
    """Half of the distance between the quartiles."""
    low, _, high = statistics.quantiles(values, n=4, method="inclusive")
    return (high - low) / 2


def ratios(subject, tracer, base, pairs):
    """Each run under `tracer`, over the mean of the runs under `base` on both sides of it."""

    def under(context):
        with context(subject):
            return subject.measure()

    found = []
    before = under(base)
    for _ in range(pairs):
        cost, after = under(tracer), under(base)
        found.append(2 * cost / (before + after))
        before = after
    return found


def judge(what, value, limit, unit="", at_least=False):
    """`value` may be a list of measurements, whose median counts."""
    shown = ""
    if isinstance(value, list):
        value, shown = statistics.median(value), f" ± {spread(value):.2g}"
    holds = value >= limit if at_least else value <= limit
    if not holds:
        missed.append(what)
    bound = f"{'at least' if at_least else 'at most'} {limit:g}"
    print(
        f"{'ok    ' if holds else 'MISSED'} {what}: {value:.3g}{shown}{unit} ({bound})", flush=True
    )
