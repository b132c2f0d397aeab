"""Help, usage errors, completion and the man pages, none of which needs a target."""

import os
import re
import subprocess

import pytest
from harness import PROGRAM, ROOT


def output(*argv, **options):
    return subprocess.run(argv, capture_output=True, text=True, check=True, **options).stdout


@pytest.fixture(scope="module")
def helps():
    """Each command's help, by its name."""
    listing = output(PROGRAM, "--help").split("Commands:\n")[1].split("\n\n")[0]
    names = [line.split()[0] for line in listing.splitlines()]
    assert {"trace", "record", "replay", "report", "graph", "info", "export"} <= set(names)
    return {name: output(PROGRAM, name, "--help") for name in names}


def options_in(text):
    return set(re.findall(r"^  (?:-\w, |    )(--[\w-]+)", text, re.MULTILINE))


def test_version():
    assert re.fullmatch(r"pybpftrace \d+\.\d+\.\d+\n", output(PROGRAM, "--version"))


def test_every_command_has_help_with_examples(helps):
    for name, text in helps.items():
        assert text.startswith(f"Usage: pybpftrace {name} ")
        assert "pybpftrace" in text.split("\nExamples:\n")[1]
        assert output(PROGRAM, "help", name) == text


def with_options(page):
    return output("awk", "-v", f"program={PROGRAM}", "-f", ROOT / "tools/options.awk", page)


def test_man_pages_describe_every_option_as_help_does(helps):
    for name in helps.keys() - {"help", "completion"}:
        page = with_options(ROOT / f"docs/man/pybpftrace-{name}.1.scd")
        output("scdoc", input=page)
        section = page.split(f"; options of {name}\n")[1].split("\n# ")[0]
        listing = helps[name].split("\n\n", 2)[2].split("\nExamples:")[0]
        assert re.findall(r"[\w-]+", section.replace("\\", "")) == re.findall(r"[\w-]+", listing)


def test_the_manual_has_the_current_options():
    manual = ROOT / "docs/commands.md"
    assert "| `-D, --depth N` | At most N levels. |\n" in manual.read_text()
    if manual.read_text() != with_options(manual):
        pytest.fail("the option tables in docs/commands.md are stale: run `make docs`")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "Usage: pybpftrace"),
        ("recrod -p 1", "did you mean 'record'?"),
        ("trace", "needs -p or -a or --cgroup or a command to launch"),
        ("-d 5 report", "put 'report' before the options"),
        ("replay a.data b", "unexpected argument 'b'"),
        ("replay -t soon", "-t: "),
        ("replay --jsno", "did you mean --json?"),
        ("report -d 5", "-d needs -p"),
        ("report --by colour", "colour"),
        ("report -s colour -- true", "colour"),
        ("report --diff a -- true", "--diff cannot be combined"),
        ("report --by wait --no-sched -- true", "cannot be combined with --no-sched"),
        ("report --no-calls -- true", "cannot be combined with --no-calls"),
        ("graph --sample -t 1ms -- true", "-t cannot be combined with --sample"),
        ("graph --native-stacks -- true", "needs --sample"),
        ("export", "needs --format"),
        ("export --format png", "is not one of perfetto, chrome"),
        ("completion fish", "is not one of bash, zsh"),
    ],
)
def test_bad_usage(tracer, line, message):
    result = tracer.run(*line.split(), status=2)
    assert message in result.stderr
    assert result.stdout == ""


def bash_completions(line, directory):
    program = f"""
        source <({PROGRAM} completion bash)
        COMP_WORDS=(pybpftrace "$@") COMP_CWORD=$#
        _pybpftrace
        echo "${{COMPREPLY[@]}}"
    """
    return set(output("bash", "-c", program, "-", *line.split(" "), cwd=directory).split())


def test_bash_completion(helps, tmp_path):
    (tmp_path / "night.data").touch()
    for name in helps.keys() - {"help"}:
        assert bash_completions(f"{name} --", tmp_path) == options_in(helps[name]) | {"--help"}
    assert bash_completions("rep", tmp_path) == {"replay", "report"}
    assert bash_completions("--nest", tmp_path) == {"--nest-libcall"}
    assert bash_completions("export --format p", tmp_path) == {"perfetto", "pprof", "pstats"}
    assert bash_completions("replay --color = n", tmp_path) == {"never"}
    assert bash_completions("replay -i n", tmp_path) == {"night.data"}
    assert bash_completions("replay n", tmp_path) == {"night.data"}
    assert str(os.getpid()) in bash_completions("record -p ", tmp_path)


@pytest.mark.parametrize(
    ("typed", "completed"),
    [
        ("repl", "replay"),
        ("--nest", "--nest-libcall"),
        ("export --format spe", "export --format speedscope"),
        ("replay -D 3 -i ni", "replay -D 3 -i night.data"),
        ("replay ni", "replay night.data"),
    ],
)
def test_zsh_completion(spawn, tmp_path, typed, completed):
    (tmp_path / "night.data").touch()
    (tmp_path / "_pybpftrace").write_text(output(PROGRAM, "completion", "zsh"))
    (tmp_path / ".zshrc").write_text(
        "fpath=($PWD $fpath); autoload compinit; compinit -u -D\n"
        'pybpftrace() { print -r -- "$*" >words; exit }\n'
    )
    master, terminal = os.openpty()
    with os.fdopen(master, "wb", buffering=0) as keys, os.fdopen(terminal) as stdin:
        shell = spawn("zsh", "-i", "-d", stdin=stdin, env={"ZDOTDIR": tmp_path, "TERM": "vt100"})
        keys.write(f"pybpftrace {typed}\t\n".encode())
        shell.wait()
    assert (tmp_path / "words").read_text() == completed + "\n"
