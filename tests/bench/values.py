"""What reading values adds to a probed call."""

import statistics

from harness.interpreters import find

from .floor import floor
from .subjects import Loop
from .tracers import ours
from .verdicts import alternate, judge

PAIRS = 9
PATH = "request.order.tenant.name"


def added(subject, *options):
    """Percentages, of the fastest pieces."""

    def fastest(tracer):
        with tracer(subject):
            return subject.measure(pick=min)

    ratios = alternate(fastest, ours("record", *options), ours("record"), PAIRS)
    return [100 * (ratio - 1) for ratio in ratios]


def least_possible(subject):
    """Eight reads: the argument, three objects with the version of each one's class, the value."""

    def fastest(tracer):
        with tracer:
            return subject.measure(pick=min)

    def share():
        bare, reading = (fastest(floor(subject, roles=["enter"], reads=n)) for n in (1, 9))
        return 100 * (reading - bare) / fastest(ours("record")(subject))

    return statistics.median(share() for _ in range(PAIRS))


def values():
    for version in "3.9", "3.11", "3.13":
        with Loop(find(version), "checkouts") as subject:
            cost = added(subject, "-A", f"checkout@{PATH}")
            judge(f"-A {PATH} on a probed call, {version}", cost, 20, "%")
            print(f"       eight reads and nothing else: {least_possible(subject):.3g}%")
            cost = added(subject, "-A", f"other@{PATH}", "-R", "other")
            judge(f"-A and -R on the calls of other functions, {version}", cost, 2, "%")
