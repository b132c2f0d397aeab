"""Ratios with their spread, and how they stand against the targets."""

import statistics

missed = []


def spread(values):
    """Half of the distance between the quartiles."""
    low, _, high = statistics.quantiles(values, n=4, method="inclusive")
    return (high - low) / 2


def alternate(measure, traced, base, pairs):
    """Each measure(traced), over the mean of the measure(base) on both sides of it."""
    found = []
    before = measure(base)
    for _ in range(pairs):
        cost, after = measure(traced), measure(base)
        found.append(2 * cost / (before + after))
        before = after
    return found


def ratios(subject, tracer, base, pairs):
    """Of runs under `tracer` to runs under `base`."""

    def under(context):
        with context(subject):
            return subject.measure()

    return alternate(under, tracer, base, pairs)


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
