/* SPDX-License-Identifier: MIT */
/*
 * One image of a followed process, as the follower sees it: which interpreter it has, and how its
 * probes reach it.
 *
 * A process is best off with probes of its own, which slow nobody else. But those take time to
 * attach, and a forked child cannot wait: so before a fork the bridge goes up, the child starts on
 * it, and it gets its own probes if it lives long enough.
 */
#pragma once

#include "attach/binary.h"
#include "attach/budget.h"
#include "attach/mailbox.h"
#include "base/hashmap.h"

/* What all tracees of a capture share. */
struct tracees {
	const struct capture_opts *opts;
	struct programs *programs;
	struct mailbox *mailbox;
	struct interpreter_cache *interpreters;
	struct binaries binaries;
	struct hashmap by_image;
	struct budget budget;
	u64 last_start_ns; /* when an interpreter last started, which tells a crowd */
};

struct tracee {
	struct tracees *all;
	u32 image;
	struct py_process python; /* the interpreter is NULL until one is found */
	bool examined, refused;
	bool probed; /* its interpreter has uprobes */
	u64 born_ns;

	struct image state; /* as the BPF programs have it */
	binary_list binaries;
	link_list call_links, other_links;

	u64 due_ns;	 /* when it next needs tracee__tend(); 0 for never */
	bool on_bridge;	 /* it relies on the bridge */
	bool leaderless; /* and always will, since a pid filter needs the main thread */
	u32 forks;	 /* that it has announced and not yet made */
	u64 forking_ns;
	struct account account;
};

/* How a process stands while it is examined. */
enum moment {
	MOMENT_RUNNING,	 /* it was there before the capture */
	MOMENT_HELD,	 /* it waits in the loader */
	MOMENT_TOO_LATE, /* it has started during the capture, and nothing held it */
};

struct tracee *tracee__new(struct tracees *all, u32 pid, u32 image, u64 born_ns);
void tracee__free(struct tracee *tracee);

/*
 * Looks for an interpreter, or for new libraries, and probes them. Fails with -ENOEXEC if there is
 * none; any other failure has been announced as the reason why the process is not traced.
 */
int tracee__examine(struct tracee *tracee, enum moment moment);

void tracee__before_fork(struct tracee *tracee);
void tracee__after_fork(struct tracee *parent, struct tracee *child);

/* For a child that is not followed: it has a copy of the breakpoints, which would slow it. */
void tracee__shed_child(struct tracee *parent);

void tracee__lose_leader(struct tracee *tracee, u64 when);

/* Takes its call probes off, which opens a gap, and puts them back. */
void tracee__lift(struct tracee *tracee);
void tracee__resume(struct tracee *tracee);

/* For `watch`, which has call probes only where it needs them. */
void tracee__probe_calls(struct tracee *tracee, bool wanted);

/* Does what was put off until `due_ns`. */
void tracee__tend(struct tracee *tracee, u64 now);

/* How its calls are seen: "opcodes", "sampling". */
const char *tracee__method(const struct tracee *tracee);
