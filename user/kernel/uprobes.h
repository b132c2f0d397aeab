/* SPDX-License-Identifier: MIT */
/* Putting uprobes into a file: as one multi link where the kernel can, else one perf event each. */
#pragma once

#include "base/vec.h"
#include "cookie.h"

/* Linux 6.6's attach type; the headers of older systems do not have it. */
#define ATTACH_UPROBE_MULTI 48

struct bpf_link;
struct bpf_program;

/* Something attached: either a descriptor, or libbpf's object for one. */
struct link {
	int fd;
	struct bpf_link *link;
};

typedef VEC(struct link) link_list;

/* Takes tens of milliseconds for a uprobe; see link_closer.h. */
void link__close(struct link *link);

struct probe {
	u64 offset;
	u64 semaphore; /* a file offset too, or 0 */
	union cookie cookie;
};

/* The probes in one file that run one program. */
struct probe_set {
	struct bpf_program *program;
	VEC(struct probe) probes;
};

/* Whose they are. All zeroes stand for every process that maps the file. */
struct probe_owner {
	u32 pid;
	u32 thread; /* the probes last as long as this one does: the main thread, while it lives */
	u8 generation;
};

/* On failure the links that were made are in the list all the same. */
int probe_set__attach(const struct probe_set *set, int file, struct probe_owner owner,
		      link_list *links);

/* The arguments of BPF_LINK_CREATE, which libbpf 1.1 cannot pass. */
struct multi_link {
	const char *path;
	const u64 *offsets, *semaphores, *cookies;
	u32 count;
	u32 flags;
	u32 pid;
};

/* Returns the link's descriptor, or an error without a message. */
int multi_link__create(int program, const struct multi_link *link);
