/* SPDX-License-Identifier: MIT */
/*
 * Every write that --patch makes to a target, through its file in /proc.
 *
 * The kernel does not promise to write a word of the table in one piece. So the caller has the
 * holder of the GIL wait in a probe meanwhile, which keeps all threads from reading it.
 */
#pragma once

#include "attach/tracee.h"

enum stub_set {
	STUBS_NONE,
	STUBS_BOOT,
	STUBS_MAIN
};

/* Opens the process's memory, and keeps other tracers from patching it. */
int stubs__open(struct tracee *tracee);

/* Whether it can be written, and is in no other tracer's use. Takes over an area that one has left.
 */
int stubs__inspect(struct tracee *tracee);

/* Writes the stubs, and has the table lead to them, unless something else has changed it. */
int stubs__install(struct tracee *tracee, enum stub_set set);

/* Lets the first stub, which is out of the table by then, map the area. */
int stubs__allow_mapping(struct tracee *tracee);

/* Switches the stubs on, as if they had never run, or off. */
void stubs__switch(struct tracee *tracee, bool on);

/* Have the stubs report the calls of a bucket's code at once; and with all that they call, under
 * -F. */
void stubs__mark(struct tracee *tracee, u64 index);
void stubs__focus(struct tracee *tracee, u64 index);
