/* SPDX-License-Identifier: MIT */
/* A running Python process, and the interpreter that it has. */
#pragma once

#include "proc/maps.h"
#include "python/plan/plan.h"

/* One interpreter's file. All processes that run it share this object. */
struct interpreter {
	struct plan *plan;
	int fd;	    /* attach through /proc/self/fd/N, which is this very file */
	char *path; /* as the first process to run it named it */
	struct file_id id;
	u64 serial; /* counts from 1, and is never given to another file */
};

struct py_process {
	u32 pid;
	struct interpreter *interpreter;
	u64 bias; /* what the process adds to the addresses of the plan */
};
