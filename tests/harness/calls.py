"""Turns the call and return records of a trace into something to assert on."""

import collections
import types


def calls(result):
    """Each call with its `parent`, `how` and `duration_ns`. Asserts that all of them nest."""
    found = []
    stacks = collections.defaultdict(list)
    for record in result.of("call", "return"):
        stack = stacks[record["stack_id"]]
        if record["type"] == "call":
            assert record["depth"] == len(stack), record
            parent = stack[-1] if stack else None
            stack.append(types.SimpleNamespace(**{"context": False, **record}, parent=parent))
            found.append(stack[-1])
        else:
            call = stack.pop()
            assert (record["function"], record["depth"]) == (call.function, call.depth), record
            call.how, call.duration_ns = record["how"], record["duration_ns"]
    assert not any(stacks.values())
    return found


def named(result, function):
    """The calls of one function, without those that were found already running."""
    return [call for call in calls(result) if call.function == function and not call.context]


def path(call):
    """The names from the outermost frame to this one."""
    names = []
    while call:
        names.append(call.function)
        call = call.parent
    return names[::-1]


def counts(result, root, **fields):
    """How often each path that starts at `root` was entered, as {"root > callee": count}."""
    found = collections.Counter()
    for call in calls(result):
        if not call.context and fields.items() <= vars(call).items():
            names = path(call)
            if root in names:
                found[" > ".join(names[names.index(root) :])] += 1
    return dict(found)


def assert_complete(result):
    assert not result.of("lost", "gap")
    assert result.summary["lost"] == 0
