/* SPDX-License-Identifier: MIT */
/*
 * A file that is probed: an interpreter, a C library or a loader. Processes that map the same file
 * share one binary, with its probes and its bridge.
 */
#pragma once

#include "kernel/link_closer.h"
#include "kernel/programs.h"
#include "python/live/interpreters.h"

enum probe_purpose {
	PROBES_CALLS,  /* these are what a budget for overhead lifts */
	PROBES_EVENTS, /* any other that must not miss a process's start */
	PROBES_FORK,   /* never bridged: while a bridge is up, nobody needs to ask for one */
	PROBES_LOADER, /* in every process, for the whole capture */
};

struct binary_probes {
	enum probe_purpose purpose;
	struct probe_set set;
};

struct binary {
	u32 number; /* from 1, never given twice */
	int fd;
	struct file_id mapped_as, opened_as; /* these differ on overlayfs and btrfs */
	VEC(struct binary_probes) probes;
	VEC(char *) shortfalls; /* what was asked for and cannot be probed, and why */
	link_list bridge;
	u64 bridged_since; /* 0 while the bridge is down */
	u64 bridge_until;
	link_list watch; /* a loader's probes */
	u64 watched_since;
	bool is_watched;
	size_t users;
};

typedef VEC(struct binary *) binary_list;

struct binaries {
	struct programs *programs;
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

/* Both probe a loader for the rest of the capture. *since is when that began; 0 if it cannot be. */
int binaries__watch_loader(struct binaries *binaries, int fd, const char *path);
int binaries__watch_loader_of(struct binaries *binaries, u32 pid, const mapping_list *maps,
			      u64 *since);

/* Has the bridge up from now until that time at least. */
int binaries__bridge(struct binaries *binaries, struct binary *binary, u64 until);

/* Lowers the bridges whose time is up, and returns when the next one's is, or UINT64_MAX. */
u64 binaries__lower_bridges(struct binaries *binaries, u64 now);

bool binary__has(const struct binary *binary, enum probe_purpose purpose);
int binary__attach(const struct binary *binary, enum probe_purpose purpose, u32 pid,
		   link_list *links);

void binaries__free(struct binaries *binaries);
