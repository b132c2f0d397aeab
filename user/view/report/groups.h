/* SPDX-License-Identifier: MIT */
/* A sink that sums events which last, in groups: the common part of several reports. */
#pragma once

#include "model/call_stacks.h"
#include "model/profile.h"
#include "model/sink.h"
#include "view/table.h"

/* What tells groups apart; a report uses what it needs. Strings are in the catalog, or NULL. */
struct group_key {
	const char *name, *detail;
	const struct function *function;
	u64 number;
	u32 tid, other_tid;
};

struct group {
	struct group_key key;
	struct node_stats stats; /* calls, total_ns, min_ns and max_ns */
	struct latency *latency;

	/* For the report to set. */
	u64 amount;
	u32 waker_tid;
	const char *thread, *other_thread;
};

struct groups {
	struct sink sink;
	struct catalog *catalog;
	struct call_stacks call_stacks;
	VEC(struct group) all;

	/* private */
	void (*gather)(struct groups *groups, const struct event *event);
	struct intern keys;
	struct hashmap thread_names;
};

/* `gather` sees each event but calls and returns. `thread_size` is as for call_stacks__init(). */
struct sink *groups__new(struct catalog *catalog, size_t thread_size,
			 void (*gather)(struct groups *groups, const struct event *event));

/* Counts one event. The group is valid until the next. */
struct group *groups__add(struct groups *groups, struct group_key key, u64 duration_ns);

/* The function to blame for the event, or NULL. */
const struct function *groups__culprit(struct groups *groups, const struct event *event);

/* The text in the catalog; once there are very many groups, a text that stands for all others. */
const char *groups__detail(struct groups *groups, const char *text);

const char *groups__thread_name(const struct groups *groups, u32 tid);

/* A row for each group: its times and count, then `columns`, whose cells `fill` sets. */
struct table *groups__table(struct sink *sink, const struct column *columns, size_t count,
			    void (*fill)(const struct group *group, union cell *cells));
