/* SPDX-License-Identifier: MIT */
/*
 * The kernel's own notifications of code being mapped, from perf. Unlike /proc/PID/maps they do not
 * die with the process, and unlike a probe on the loader they cost it no trap.
 */
#pragma once

#include "proc/maps.h"

enum map_change_kind {
	MAP_CHANGE_ADD,
	MAP_CHANGE_EXEC, /* all earlier mappings are gone */
	MAP_CHANGE_LOST, /* of any process */
};

struct map_change {
	enum map_change_kind kind;
	u32 pid;
	u64 ts;
	struct mapping mapping; /* of a file, or "[vdso]" */
};

struct mmaps;

int mmaps__open(struct mmaps **result);
void mmaps__free(struct mmaps *mmaps);
DEFINE_CLEANUP(struct mmaps *, mmaps__free)

/* The oldest change from before `ts`, valid until the next call; NULL if there is none. */
const struct map_change *mmaps__next(struct mmaps *mmaps, u64 ts);

/* Those that mmaps__next() gave for the last second, oldest first; NULL after the last. */
const struct map_change *mmaps__past(const struct mmaps *mmaps, size_t index);
