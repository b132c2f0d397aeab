/* SPDX-License-Identifier: MIT */
/* A sink that sums events in groups, or lists them: the common part of the reports of events. */
#pragma once

#include "model/call_stacks.h"
#include "model/profile.h"
#include "model/sink.h"
#include "view/table.h"

/* What tells groups apart; a report uses what it needs. Strings are in the catalog, or NULL. */
struct group_key {
	const char *name, *detail;
	const struct function *function;
	u64 number, other_number;
};

struct group {
	struct group_key key;
	struct node_stats stats; /* calls, total_ns, min_ns and max_ns */
	struct latency *latency;
	const char *function; /* the name of the key's, or NULL */

	/* For the report to set. */
	u64 amount, waker_tid;
	const char *thread, *other_thread;
};

/* A column, with the member of a group that it shows: a u64 or a text. */
struct group_column {
	struct column column;
	size_t member;
};

struct groups;

struct gathering {
	/* Sees each event but calls and returns. */
	void (*gather)(struct groups *groups, const struct event *event);
	bool blames;	    /* it uses groups__culprit(), so open calls are followed */
	size_t thread_size; /* as for call_stacks__init() */
	const struct group_column *columns; /* for groups__table(); the last is empty */
};

struct groups {
	struct sink sink;
	const struct gathering *gathering;
	struct catalog *catalog;
	struct call_stacks call_stacks;
	VEC(struct group) all;
	VEC(void *) listed; /* for a report that has a row for each event; they are freed */
	u64 start_ts;
	struct hashmap thread_names; /* by tid */

	/* private */
	struct intern keys;
};

struct groups *groups__new(struct catalog *catalog, const struct gathering *gathering);

/* Counts one event. The group is valid until the next. */
struct group *groups__add(struct groups *groups, struct group_key key, u64 duration_ns);

/* The function to blame for the event, or NULL. */
const struct function *groups__culprit(struct groups *groups, const struct event *event);

/* The text in the catalog; once there are very many groups, a text that stands for all others. */
const char *groups__detail(struct groups *groups, const char *text);

/* A row for each group: its times and count, then the gathering's columns. */
struct table *groups__table(const struct groups *groups);
