/* SPDX-License-Identifier: MIT */
/* The samples of a stretch of time, summed by service, stack and state, in bounded memory. */
#pragma once

#include "agent/labels.h"
#include "agent/services.h"

/* Beyond so many sums, new stacks count as one that says so. */
#define MAX_WINDOW_SUMS 32768

enum window_time {
	TIME_ON_CPU = 1 << 0,
	TIME_OFF_CPU = 1 << 1,
	TIME_WALL = TIME_ON_CPU | TIME_OFF_CPU,
};

/* What all of an agent's profiles share. */
struct window_context {
	struct catalog *catalog;
	const label_list *labels;
	const char *host;
	u64 period_ns;
	u64 folded; /* samples whose stacks found no room */
};

struct window_sum {
	struct service *service;
	u32 pid; /* 0 unless processes are told apart */
	stack_ref stack;
	const char *reason; /* for the wait; NULL on the CPU */
	u64 count, ns;
};

/* Set the first three, and call window__begin(). */
struct window {
	struct window_context *context;
	enum window_time time;
	bool by_process;

	u64 start_ns, unix_start_ns, duration_ns;
	VEC(struct window_sum) sums;

	/* private */
	struct hashmap owners, index;
};

/* Empties it, too. */
void window__begin(struct window *window, u64 now);
void window__add(struct window *window, struct service *service, const struct event *event);

/* Puts each service's sums together. None can be added afterwards. */
void window__end(struct window *window, u64 now);

void window__keep(const struct window *window);
void window__free(struct window *window);

/* Sums that lie side by side. */
struct window_part {
	const struct window_sum *sums;
	size_t len;
	enum window_time time;
};

/*
 * Walks the time that each service spent on the CPU, and that which it spent off it:
 * `for (struct window_part part = {}; window__next_part(window, &part);)`
 */
bool window__next_part(const struct window *window, struct window_part *part);

/* Appends a profile.proto, not compressed. With `labelled`, each sample says whose it is. */
void window__put_pprof(const struct window *window, struct window_part part, bool labelled,
		       struct strbuf *out);
