/* SPDX-License-Identifier: MIT */
/* What /proc says about a process. Pids are those of the tracer's namespace. */
#pragma once

#include "base/strbuf.h"
#include "base/vec.h"

typedef VEC(u32) pid_list;

struct proc_status {
	u32 pid; /* of the process, also when a thread was asked about */
	u32 parent_pid;
	u32 threads;
	char state;
	int cpu; /* that it last ran on */
	bool kernel_thread;
	bool exiting; /* or gone */
	bool forked;  /* it has run no program of its own, so it began as a copy */
	bool seccomp; /* of the thread that was asked about */
};

/* All of these fail with -ESRCH once the process is gone, and append to what they are given. */
int proc__status(u32 pid, struct proc_status *status);
int proc__threads(u32 pid, pid_list *tids);
int proc__argv(u32 pid, struct strbuf *words); /* raw bytes; each word ends in a NUL */
int proc__executable(u32 pid, struct strbuf *path);
int proc__cgroup(u32 pid, struct strbuf *path); /* in the v2 hierarchy */

/* All but `pid` and `seccomp`, set also on failure. A `tid` of 0 stands for the process. */
int proc__stat(u32 pid, u32 tid, struct proc_status *status);

int proc__read(u32 pid, const char *name, struct strbuf *content); /* any file of /proc/PID */
int proc__read_thread(u32 pid, u32 tid, const char *name, struct strbuf *content);
int proc__open(u32 pid, const char *name);

/*
 * The pid itself, or one of its other threads once the main thread has exited: from then on the
 * kernel shows the process's memory, root and command line only under their ids.
 */
u32 proc__live_thread(u32 pid);

/* Each appends. */
int proc__all(pid_list *pids);
int proc__descendants(u32 pid, pid_list *pids); /* parents before their children */
int proc__in_cgroup(const char *directory, pid_list *pids);

/* Appends the names in a directory that are numbers. Returns -1, with errno, if it cannot. */
int proc__list(const char *directory, pid_list *numbers);

/* Fails, with a remedy, unless /proc shows the PID namespace that the tracer is in. */
int proc__check_namespace(void);
