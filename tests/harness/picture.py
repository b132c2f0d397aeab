"""python3 -m harness.picture TRACE PNG: the Perfetto UI showing workloads/timeline.py's main()."""

import sys
import time
from pathlib import Path

from selenium.webdriver.common.by import By

from . import viewers
from .process import wait_until

SHOW = """
    const [start, end] = [...arguments].map(BigInt);
    document.querySelector(".cookie-consent")?.remove();
    ctx.runCommand("perfetto.CoreCommands#ExpandAllGroups");
    ctx.timeline.setViewportTime(start, end);
"""


def settled_picture(element):
    """Tracks fetch their slices in the background, and nothing tells when all have."""
    before = element.screenshot_as_png
    time.sleep(3)
    return before == element.screenshot_as_png and before


def main(trace, picture):
    with viewers.chromium(1400, 1400) as driver:
        ui = viewers.Perfetto(driver, trace)
        ((start, length),) = ui.query("select min(ts), max(dur) from slice where name = 'main'")
        ui.run(SHOW, str(start - length // 100), str(start + length))
        tracks = driver.find_element(By.CSS_SELECTOR, ".scrolling-panel-container .pf-panel-stack")
        picture.write_bytes(wait_until(lambda: settled_picture(tracks), "the tracks"))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
