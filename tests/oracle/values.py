"""values.py SEED TRUTH: calls functions with generated objects, and notes what sys.setprofile sees.

TRUTH gets a list of [function, "call" or "return", values], each value as the tracer's JSON is to
have it. One that cannot be read without running code is UNREADABLE. This runs on 3.6 too.
"""

import collections
import contextlib
import enum
import json
import random
import sys
import types

ENTRY = [
    "a.x",
    "a.x.y",
    "a.y.x.y",
    'a["k"]',
    "a.x['é€']",
    "a[1]",
    "a[-1].x",
    "a.y[0]",
    "len(a)",
    "len(a.x)",
    "type(a.y)",
    "b",
]
RETURN = ["retval", "retval.x", "len(retval)", "a.y"]
UNREADABLE = "unreadable"


class Plain:
    pass


class Slotted:
    __slots__ = "x", "y"


class Mixed(Slotted):
    """Its slots are its base's, and it has a dict too."""


class Defaults:
    x = 7
    y = None


class Shadowed:
    """The instance has an x too, which Python never shows."""

    x = property(lambda self: 0)


class Listing(list):
    pass


class Tupled(tuple):
    pass


class Text(str):
    pass


class Level(enum.IntEnum):
    HIGH = 3


Pair = collections.namedtuple("Pair", "y x")


class LongPair(Pair):
    pass


def filled(target, x, y):
    pairs = [("x", x), ("y", y), ("z", 0)]
    random.shuffle(pairs)
    for name, value in pairs[: random.choice([1, 2, 3, 3, 3])]:
        with contextlib.suppress(AttributeError):
            setattr(target, name, value)
    return target


def with_dict(x, y):
    """Asking for the dict, or crowding it, takes the values out of the instance."""
    target = filled(Plain(), x, y)
    vars(target).update(("more%d" % n, n) for n in range(random.choice([0, 40])))
    return target


def shadowed(x, y):
    target = Shadowed()
    vars(target).update(x=x, y=y)
    return target


def of_new_class(x, y):
    """Its class may take the address of another that was laid out otherwise."""
    members = random.choice([{}, {"__slots__": ("y", "w", "x")}, {"x": x}])
    return filled(type("Made", (), members)(), x, y)


def of_changed_class(x, y):
    Defaults.x = x if random.random() < 0.5 else 7
    return Defaults()


def of_dataclass(x, y):
    if sys.version_info < (3, 7):
        return types.SimpleNamespace(x=x, y=y)
    options = {"frozen": random.random() < 0.5}
    if sys.version_info >= (3, 10):
        options["slots"] = random.random() < 0.5
    return __import__("dataclasses").make_dataclass("Data", ["y", "x"], **options)(y, x)


def mapping(x, y):
    items = [("".join("k"), x), ("é€"[:1] + "€", y), (1, y), (-1, x), (0, x), (b"k", 0), ("kk", 0)]
    random.shuffle(items)
    made = random.choice([dict, collections.OrderedDict])(items[random.randrange(3) :])
    made.pop(next(iter(made)))
    return made


MAKERS = [
    lambda x, y: filled(Plain(), x, y),
    lambda x, y: filled(Slotted(), x, y),
    lambda x, y: filled(Mixed(), x, y),
    lambda x, y: filled(Defaults(), x, y),
    lambda x, y: filled(Listing([x, y]), x, y),
    lambda x, y: filled(Tupled([y, x, y]), x, y),
    lambda x, y: filled(KeyError(), x, y),
    lambda x, y: filled(types.ModuleType("made"), x, y),
    lambda x, y: types.SimpleNamespace(x=x, y=y),
    lambda x, y: Pair(y, x),
    lambda x, y: LongPair(y, x),
    lambda x, y: [x, y][: random.randrange(3)],
    lambda x, y: (y, x),
    with_dict,
    shadowed,
    of_new_class,
    of_changed_class,
    of_dataclass,
    mapping,
    mapping,
]
LEAVES = [None, True, False, 0, -1, 2**30, -(2**45), 2**63, -(2**200), 0.1, -1e300, float("inf")]
LEAVES += [
    "",
    "text",
    "é",
    "€uro",
    "\U0001f600 \x1b",
    "x" * 500,
    Text("sub"),
    Level.HIGH,
    b"a\xff'",
]
LEAVES += [{1, 2}, frozenset(), bytearray(3), collections.deque([1]), Plain]


def make(depth):
    if not depth or random.random() < 0.15:
        return random.choice(LEAVES)
    return random.choice(MAKERS)(make(depth - 1), make(depth - 1))


def plain(a, b):
    return b


def constant(a, b=1):
    if isinstance(a, tuple):
        return "a tuple"
    if b is None:
        return None
    return 2.5


def reassigning(a, *, b):
    a, b = b, a
    return b


def enclosing(a, b):
    return (lambda: (a, b))()[1]


def from_a_loop(a, b):
    for _ in range(2):
        for item in [b]:
            with contextlib.suppress(KeyError):
                try:
                    return item
                finally:
                    item = None


def from_a_handler(a, b):
    try:
        raise KeyError
    except KeyError as error:
        return error and b


def generating(a, b):
    yield 1
    return b


exec(
    "def many_constants(a, b):\n"
    + "".join("    _ = 'constant %d'\n" % n for n in range(300))
    + "    return 'the last'\n"
)

FUNCTIONS = [plain, constant, reassigning, enclosing, from_a_loop, from_a_handler, generating]
FUNCTIONS.append(globals()["many_constants"])


class Guard:
    """Stands for a value as a path is evaluated, and refuses what takes code."""

    def __init__(self, value):
        object.__setattr__(self, "value", value)

    def __getattr__(self, name):
        if isinstance(self.value, (Shadowed, enum.Enum)) and name == "x":
            raise AttributeError
        return Guard(getattr(self.value, name))

    def __getitem__(self, key):
        if not isinstance(self.value, (dict, list, tuple)):
            raise TypeError
        return Guard(self.value[key])


def as_json(value):
    if isinstance(value, (bool, type(None))):
        return value
    if isinstance(value, (int, str)):
        return int(value) if isinstance(value, int) else str(value)
    if isinstance(value, float):
        return value if abs(value) != float("inf") else "inf"
    if isinstance(value, bytes):
        return "b'a\\xff\\''"
    return {"type": "class " + value.__name__ if isinstance(value, type) else type(value).__name__}


def evaluate(path, names):
    names = {name: Guard(value) for name, value in names.items()}
    names["len"] = lambda guard: Guard(len(guard.value))
    names["type"] = lambda guard: Guard(type(guard.value).__name__)
    try:
        return as_json(eval(path, names).value)
    except (AttributeError, LookupError, TypeError):
        return UNREADABLE


def main():
    seen, begun = [], set()
    codes = {function.__code__ for function in FUNCTIONS}

    def profile(frame, event, result):
        name = frame.f_code.co_name
        if frame.f_code not in codes or event not in ("call", "return"):
            return
        if name == "generating":
            stretch = frame, event
            begun.symmetric_difference_update([stretch])
            if (stretch in begun) != (event == "call"):
                return
        names = dict(frame.f_locals, retval=result)
        paths = ENTRY if event == "call" else RETURN
        seen.append([name, event, {path: evaluate(path, names) for path in paths}])

    random.seed(int(sys.argv[1]))
    for _ in range(400):
        function, a, b = random.choice(FUNCTIONS), make(3), make(1)
        # Profiling changes the opcodes that run, so the same call is made without it too.
        for hook in profile, None:
            sys.setprofile(hook)
            result = function(a, b=b)
            if function is generating:
                list(result)
            sys.setprofile(None)
        seen += seen[-2:]
    with open(sys.argv[2], "w") as file:
        json.dump(seen, file)


if __name__ == "__main__":
    main()
