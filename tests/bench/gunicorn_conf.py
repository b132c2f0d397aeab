"""Starts the in-process tracer that IN_PROCESS names in each worker."""

import os
import runpy


def post_worker_init(worker):
    if os.environ["IN_PROCESS"]:
        subject = runpy.run_path(os.path.join(os.path.dirname(__file__), "subject.py"))
        subject["InProcess"].switch(os.environ["IN_PROCESS"])
