/* SPDX-License-Identifier: MIT */
/*
 * One image of a followed process, as the follower sees it: which interpreter it has, and how its
 * probes reach it.
 */
#pragma once

#include "attach/binaries.h"
#include "attach/mailbox.h"
#include "attach/options.h"
#include "base/hashmap.h"
#include "kernel/calibrate.h"

/* For budget.h: of all tracees, and of one. */
struct budget {
	struct probe_price price;
	struct slowed slowed;
	bool calibrated, warned;
	_Atomic double worst; /* percent */
	_Atomic u64 worst_ns; /* when that was found */
};

struct spending {
	double credit_ns;
	u64 settled_ns;
	u64 resume_ns; /* 0 unless its probes are lifted */
	struct burst burst;
	u64 held_ns;

	/* For the estimate. */
	u64 period_start_ns;
	double period_cost_ns;
};

/* For patch.h. The stage is in the image's state. */
struct patching {
	int memory;   /* the process's, or -1 while nothing is or will be written there */
	u64 area;     /* 0 until it is mapped */
	u64 salt;     /* as last written; the stubs may have cleared it since */
	u8 installed; /* an enum stub_set */
	u32 gaps;     /* of the image, then */
};

/* What all tracees of a capture share. */
struct tracees {
	const struct capture_opts *opts;
	struct programs *programs;
	struct mailbox *mailbox;
	struct interpreter_cache *interpreters;
	struct binaries binaries;
	struct hashmap by_image;
	struct budget budget;
	struct timers *fallback_timers;
	u64 continued_ns; /* after the last stop by job control, during which nobody was held */
};

struct tracee {
	struct tracees *all;
	u32 image;
	struct py_process python; /* the interpreter is NULL until one is found */
	bool examined, refused;
	bool gone;   /* refused only since it had ended, which says nothing of its children */
	bool probed; /* it has call probes */
	u64 born_ns;

	struct image state; /* as the BPF programs have it */
	binary_list binaries;
	link_list call_links, opcode_links, other_links;
	struct patching patching;
	struct probe_owner owner; /* of the last probes that were attached */
	bool suspended; /* all of them are off, where a budget lifts only the call probes */

	u64 due_ns;	/* when it next needs probes__tend(); 0 for never */
	u64 jit_due_ns; /* 0 unless it has call probes and a JIT that is off */
	struct spending spending;
};

struct tracee *tracee__new(struct tracees *all, u32 pid, u32 image, u64 born_ns);
void tracee__free(struct tracee *tracee);

/* Whether the image is still the process's, and if so, what the kernel keeps about it. */
bool tracee__is_current(const struct tracee *tracee, struct process *process);

/* Closes the links that a budget lifts, or all of them. */
void tracee__detach_calls(struct tracee *tracee);
void tracee__detach(struct tracee *tracee);

/* How its calls are seen: "opcodes", "sampling". */
const char *tracee__method(const struct tracee *tracee);
