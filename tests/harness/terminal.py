"""A terminal that a test types into and looks at: a tmux server of its own."""

import shlex
import subprocess
import tempfile
from pathlib import Path

from .process import wait_until

# Notes the terminal's settings around the command, and keeps the last screen up afterwards.
WRAPPER = """
trap : INT
ulimit -c 0
stty -g > {state}/before
sh -c 'echo $$ > {state}/pid; exec "$@"' sh "$@"
status=$?
stty -g > {state}/after
echo $status > {state}/status
exec sleep infinity
"""


class Terminal:
    def __init__(self, argv, cwd, size=(80, 24), env=None):
        self._directory = tempfile.TemporaryDirectory(prefix="tmux-")
        self._state = Path(self._directory.name)
        settings = [f"{name}={value}" for name, value in (env or {}).items()]
        script = WRAPPER.format(state=shlex.quote(str(self._state)))
        command = ["sh", "-c", script, "sh", "env", *settings, *map(str, argv)]
        self._tmux("new-session", "-d", "-x", size[0], "-y", size[1], "-c", cwd, *command)

    def _tmux(self, *args):
        server = ["tmux", "-u", "-f", "/dev/null", "-S", self._state / "socket"]
        return subprocess.check_output([*server, *map(str, args)], encoding="utf-8")

    def _noted(self, name):
        path = self._state / name
        return wait_until(lambda: path.exists() and path.read_text(), f"the command's {name}")

    @property
    def pid(self):
        return int(self._noted("pid"))

    def screen(self):
        return self._tmux("capture-pane", "-p")

    def press(self, *keys):
        """Keys by tmux's names: "q", "Enter", "C-c"."""
        self._tmux("send-keys", "--", *keys)

    def type(self, text):
        self._tmux("send-keys", "-l", "--", text)

    def resize(self, width, height):
        self._tmux("resize-window", "-x", width, "-y", height)

    def wait_for(self, condition, what="the screen"):
        """Returns the first screen of which the condition holds."""

        def look():
            ended = (self._state / "status").exists()
            screen = self.screen()
            holds = condition(screen)
            assert holds or not ended, f"the command ended before {what}"
            return holds and screen

        return wait_until(look, what)

    def expect(self, *texts, without=()):
        return self.wait_for(
            lambda screen: (
                all(text in screen for text in texts)
                and not any(text in screen for text in without)
            ),
            f"{texts} without {without}",
        )

    def wait(self):
        """The command's exit status, once it has left the terminal as it found it."""
        status = int(self._noted("status"))
        assert self._noted("after") == self._noted("before")
        modes = "#{alternate_on} #{cursor_flag} #{keypad_cursor_flag}"
        wait_until(lambda: self._tmux("display", "-p", modes) == "0 1 0\n", "a normal screen")
        return status

    def close(self):
        print(self.screen())  # pytest shows this only for a test that failed
        self._tmux("kill-server")
        self._directory.cleanup()
