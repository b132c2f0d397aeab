/* SPDX-License-Identifier: MIT */
/*
 * The memory of a running Python process, which is neither paused nor trusted. As with a reader, a
 * read that fails yields zeroes, so a chain of pointers can be followed and its end checked once.
 *
 * Pages are copied whole and kept until remote__refresh(). A budget of work ends any loop that the
 * target's data could lead into.
 */
#pragma once

#include "python/live/process.h"

struct remote {
	u32 pid;
	u32 tid; /* a thread through which the memory can be reached */
	u64 bias;
	const struct plan *plan;
	const struct py_layout *layout;
	const struct py_offsets *offsets;

	int denied; /* -ESRCH or -EPERM once the process as a whole could not be read */
	s64 budget;
	int memory; /* its file in /proc, or -1 */
	struct page_set *sets;
	u32 nr_sets;
};

struct remote remote__open(const struct py_process *process);

/* For going through the whole heap. It keeps more pages, and leaves shared those that are. */
struct remote remote__open_for_all(const struct py_process *process);
void remote__close(struct remote *remote);

/* Forgets what was read, and renews the budget. */
void remote__refresh(struct remote *remote);
void remote__renew_budget(struct remote *remote);

/* 0, or `denied` with a message for the user. */
int remote__check(const struct remote *remote);

bool remote__read(struct remote *remote, u64 address, void *out, size_t size);

/* A member of 1 to 8 bytes. It is 0 if `base` is NULL or `offset` ABSENT. */
u64 remote__uint(struct remote *remote, u64 base, u32 offset, size_t size);

#define remote__u8(remote, base, offset)   ((u8)remote__uint(remote, base, offset, 1))
#define remote__u32(remote, base, offset)  ((u32)remote__uint(remote, base, offset, 4))
#define remote__word(remote, base, offset) remote__uint(remote, base, offset, 8)

/* Item `index` of the array of words at that offset. */
static inline u64 remote__item(struct remote *remote, u64 base, u32 offset, u64 index)
{
	return base ? remote__word(remote, base + index * sizeof(u64), offset) : 0;
}

/* The word at one of the plan's addresses; 0 if the address is. */
static inline u64 remote__global(struct remote *remote, u64 address)
{
	return address ? remote__word(remote, address + remote->bias, 0) : 0;
}
