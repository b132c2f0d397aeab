"""The browser of recordings, driven through tmux."""

import os
import re
import signal
import unicodedata

import pytest
from harness import PROGRAM

SHOP = """
    import time

    def query():
        time.sleep(0.02)

    def load_user():
        query()

    def load_cart():
        for _ in range(6):
            query()

    def 合計を計算する():
        pass

    def handle():
        load_user()
        load_cart()
        合計を計算する()

    handle()
    exec(compile("def odd(): pass", FILE, "exec"))
    odd.__code__ = odd.__code__.replace(co_qualname="odd\\x1b[2J\\n\\u202ename")
    odd()
"""
ODD_FILE = "+!touch injected; $(touch injected).py"


@pytest.fixture
def record(tracer, python, script):
    def run(source):
        tracer.run("record", "--buffer-size=64M", "--", python, "-S", script(source))

    return run


@pytest.fixture
def shop(record, terminal):
    record(SHOP.replace("FILE", repr(ODD_FILE)))

    def browse(*options, **settings):
        tui = terminal(PROGRAM, "tui", *options, **settings)
        tui.expect("FUNCTION", "q quit")
        return tui

    return browse


def expect_cursor_on(tui, name):
    """The line above the hints names the function at the cursor."""
    return tui.wait_for(lambda screen: screen.splitlines()[-2].startswith(f"{name} "), name)


def search(tui, text):
    tui.type(f"/{text}")
    tui.press("Enter")


def row(screen, name):
    return next(line for line in screen.splitlines()[2:-2] if name in line)


def columns(text):
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


@pytest.mark.sanitize
def test_moves_through_the_tree_and_folds_it(shop):
    tui = shop("-F", "handle")
    assert re.search(r" 6 +│ └── query", tui.expect("load_cart", "load_user"))
    for key, name in [
        ("l", "handle"),
        ("l", "load_cart"),
        ("n", "load_user"),
        ("p", "load_cart"),
        ("j", "query"),
        ("u", "load_cart"),
        ("u", "handle"),
    ]:
        tui.press(key)
        expect_cursor_on(tui, name)
    tui.press("c")
    tui.expect("▸ load_cart", without=["query"])
    tui.press("Enter")
    tui.expect("▸ handle", without=["load_cart"])
    tui.press("E")
    tui.expect("query")
    tui.press("q")
    assert tui.wait() == 0


def test_search_unfolds_and_goes_round(shop):
    tui = shop("-F", "handle")
    tui.press("C")
    tui.expect("▸ handle")
    search(tui, "quer")
    tui.expect("▾ load_cart", "▸ load_user", "4/6")
    tui.press("N")
    tui.expect("▾ load_user", "6/7")
    tui.press("N")
    tui.expect("4/7")
    tui.press("P")
    tui.expect("6/7")
    search(tui, "absent")
    tui.expect("no name here has 'absent'")


@pytest.mark.sanitize
def test_report_sorts_and_leads_to_callers(shop):
    tui = shop("-F", "handle")
    tui.press("R")
    tui.expect("pybpftrace report")
    expect_cursor_on(tui, "handle")
    tui.press("s")
    assert row(expect_cursor_on(tui, "query"), "query").split()[4] == "7"
    tui.press("Enter")
    screen = tui.expect("callers and callees", "load_cart", "load_user")
    assert re.search(r" 6 .*load_cart", screen) and re.search(r" 1 .*load_user", screen)
    tui.press("Escape")
    tui.expect("pybpftrace report")


def test_help_info_and_processes(shop):
    tui = shop()
    tui.press("?")
    tui.expect("Down to the longest child")
    tui.press("q", "I")
    tui.expect("pybpftrace info", os.uname().release)
    tui.press("S")
    tui.expect("PID", "PROCESS")
    tui.press("Enter")
    tui.expect("pybpftrace call graph")


def test_wide_and_control_characters(shop):
    tui = shop("-F", "handle", "-F", "odd*")
    tui.expect("合計を計算する", r"odd\x1b[2J\n\u202ename")
    search(tui, "計算")
    expect_cursor_on(tui, "合計を計算する")
    tui.resize(13, 10)
    screen = tui.expect("…", without=["FUNCTION   ", "合計を計算する"])
    assert all(columns(line) <= 13 for line in screen.splitlines())


def test_a_terminal_without_unicode_gets_ascii(shop):
    assert shop("-F", "handle", env={"LC_ALL": "C"}).expect("`-- query", r"\u8a08\u7b97").isascii()


def test_editor_gets_the_file_and_no_shell_sees_it(shop, script, tmp_path):
    editor = script('#!/bin/sh\nprintf "%s\\n" "$@" > edited\n', "editor")
    editor.chmod(0o755)
    tui = shop(env={"EDITOR": f"{editor} --wait"})
    search(tui, "odd")
    tui.press("O")
    tui.expect("cannot open +!touch")

    (tmp_path / ODD_FILE).touch()
    tui.press("O")
    search(tui, "load_cart")
    expect_cursor_on(tui, "load_cart")
    assert (tmp_path / "edited").read_text() == f"--wait\n+1\n{tmp_path / ODD_FILE}\n"
    assert not (tmp_path / "injected").exists()
    tui.press("O", "q")
    assert tui.wait() == 0
    assert (tmp_path / "edited").read_text() == f"--wait\n+9\n{tmp_path / 'script.py'}\n"


@pytest.mark.sanitize
def test_survives_any_window(shop):
    tui = shop("-F", "handle")
    for size in [(1, 1), (2, 40), (200, 2), (30, 5), (400, 100)]:
        tui.resize(*size)
        tui.press("j", "g", "R", "s", "S", "I", "h", "q", "/", "x", "Enter", "G", "End", "f", "z")
    tui.resize(80, 24)
    tui.press("Home", "l")
    tui.wait_for(lambda screen: "q quit" in screen.splitlines()[23])
    expect_cursor_on(tui, "handle")


def test_restores_the_terminal_after_any_signal(shop):
    for name in "SIGINT SIGTERM SIGHUP SIGQUIT SIGSEGV SIGABRT SIGUSR1".split():
        tui = shop()
        os.kill(tui.pid, signal.Signals[name])
        assert tui.wait() == 128 + signal.Signals[name]


def test_deep_and_large_trees(record, terminal):
    record("""
        import sys
        sys.setrecursionlimit(5000)

        def bottom(): pass
        def dive(n): dive(n - 1) if n else bottom()
        def left(n): n and (left(n - 1), right(n - 1))
        def right(n): n and (left(n - 1), right(n - 1))

        dive(3000)
        left(17)
    """)
    tui = terminal(PROGRAM, "tui", "-F", "dive", "-F", "left")
    tui.expect(f"1/{1 + 3002 + 2**18 - 1}")
    search(tui, "bottom")
    assert "── bottom" in expect_cursor_on(tui, "bottom")
    tui.press("g")
    tui.expect("callers and callees")
    search(tui, "left")
    tui.press("G")
    search(tui, "right")
    tui.press("g", "End", "q")
    assert tui.wait() == 0


def test_says_that_a_recording_is_cut_short(shop, tmp_path):
    recording = tmp_path / "pybpftrace.data"
    os.truncate(recording, recording.stat().st_size - 1)
    shop().expect("cut short")


def test_needs_a_terminal(record, tracer):
    record("pass")
    assert "tui needs a terminal" in tracer.run("tui", status=1).stderr


@pytest.mark.sanitize
def test_lists_the_slowest_calls_with_their_values(tracer, python, script, terminal):
    source = """
        import time
        def find(key, seconds):
            time.sleep(seconds)
            return len(key)
        find("quick", 0)
        find("slow\\x1b[2J", 0.3)
    """
    tracer.run("record", "-A", "find@key", "-R", "find", "--", python, "-S", script(source))
    tui = terminal(PROGRAM, "tui", "-F", "find")
    tui.expect("FUNCTION", "q quit")
    search(tui, "find")
    expect_cursor_on(tui, "find")
    tui.press("v")
    screen = tui.expect("slowest calls", "quick")
    assert re.findall(r"find\(.*\) = \d+", screen) == [
        r"find(key='slow\x1b[2J') = 8",
        "find(key='quick') = 5",
    ]
