/* SPDX-License-Identifier: MIT */
/*
 * A file that is probed: an interpreter, a C library or a loader. Processes that map the same file
 * share one binary.
 */
#pragma once

#include "kernel/uprobes.h"
#include "python/live/interpreters.h"
#include "python/plan/extra_sites.h"

enum probe_purpose {
	/* These three are what a budget for overhead lifts. */
	PROBES_CALLS,
	PROBES_OPCODES, /* the call probes that stubs will replace */
	PROBES_HINTS,	/* that help watchpoints */
	PROBES_EVENTS,	/* any other that must not miss a process's start */
	/* The only ones without a pid filter. They stay for the whole capture. */
	PROBES_FORK,
	PROBES_LOADER,
};

struct binary_probes {
	enum probe_purpose purpose;
	struct probe_set set;
};

struct binary {
	u32 number; /* from 1, never given twice */
	int fd;
	char *path;			     /* as the first process to map it named it */
	struct file_id mapped_as, opened_as; /* these differ on overlayfs and btrfs */
	VEC(struct binary_probes) probes;
	VEC(char *) shortfalls; /* what was asked for and cannot be probed, and why */
	bool has_libc;
	bool holds; /* it has been asked to, and so is kept */
	link_list hold_links;
	u64 holds_since; /* 0 while those are not in place */
	size_t users;
};

typedef VEC(struct binary *) binary_list;

/* What the sources want probed. These are called on the follower's thread. */
struct probe_finder {
	/* By its name alone: is this library worth opening? With no path: could any be? */
	bool (*wants_library)(struct probe_finder *finder, const char *path);
	/* Is an interpreter to start with call probes, though not every one has them? */
	bool (*wants_calls)(struct probe_finder *finder, const struct plan *plan);
	/* `plan` is NULL unless the file is an interpreter. */
	void (*add_probes)(struct probe_finder *finder, struct binary *binary,
			   const struct plan *plan);
};

/* Adds to the set that has this purpose and program. */
void binary__add_probe(struct binary *binary, enum probe_purpose purpose,
		       struct bpf_program *program, struct probe probe);
void binary__add_site(struct binary *binary, enum probe_purpose purpose,
		      struct bpf_program *program, const struct extra_site *site);

/* Adds an interpreter's sites of one kind, or a shortfall that calls them `what`. */
void binary__add_sites(struct binary *binary, enum probe_purpose purpose,
		       struct bpf_program *program, const struct plan *plan,
		       enum extra_site_kind kind, const char *what);

/* Keeps the current error, to be said of each process that maps the file. */
void binary__add_shortfall(struct binary *binary);

/* The first probe with this purpose, or NULL. */
const struct probe *binary__probe(const struct binary *binary, enum probe_purpose purpose);
int binary__attach(const struct binary *binary, enum probe_purpose purpose,
		   struct probe_owner owner, link_list *links);
