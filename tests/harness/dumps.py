"""What the tests of `dump` share."""

from .interpreters import on

MODERN = ("debian", *(f"3.{minor}" for minor in range(8, 16)), "3.13t", "3.14t")


def on_modern(*short):
    """@on for 3.8 and later. `make test` runs only those named here."""
    return on(*MODERN, short=short)


def dump_until(tracer, target, condition, *options):
    """The first dump, in JSON, that meets the condition."""

    def attempt():
        result = tracer.run("dump", "--json", "-p", target.pid, *options)
        return condition(result) and result

    return target.wait_for(attempt)


def first_lines(tracer, target, *options):
    """What the text has before the first process."""
    return tracer.run("dump", "-p", target.pid, *options).stdout.split("Process ")[0].splitlines()


def names(stack):
    return [frame["function"].split(".")[-1] for frame in stack]
