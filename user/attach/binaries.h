/* SPDX-License-Identifier: MIT */
/* The files that are probed, each for as long as a process needs it. */
#pragma once

#include "attach/binary.h"
#include "kernel/link_closer.h"
#include "kernel/programs.h"

struct binaries {
	struct programs *programs;
	struct probe_finder *finder;
	struct link_closer *link_closer;
	binary_list all;
	u32 last_number;
};

/*
 * Takes a reference to the binary behind a mapping; it is NULL if the file has nothing to probe.
 * `interpreter` is that of the process.
 */
int binaries__get(struct binaries *binaries, u32 pid, const struct mapping *mapping,
		  const struct interpreter *interpreter, struct binary **binary);
void binaries__put(struct binaries *binaries, struct binary *binary);

/* Both probe a loader for the rest of the capture. The second returns since when, or else 0. */
void binaries__probe_loader(struct binaries *binaries, u32 pid, const char *path);
u64 binaries__probe_loader_of(struct binaries *binaries, u32 pid);

/* Probes its hold sites, in every process and for the rest of the capture. */
int binaries__hold_at(struct binaries *binaries, struct binary *binary);

/* Takes all of those probes off, and puts them back. */
void binaries__lift_holds(struct binaries *binaries);
void binaries__resume_holds(struct binaries *binaries);

void binaries__free(struct binaries *binaries);
