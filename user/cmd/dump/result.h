/* SPDX-License-Identifier: MIT */
/* All that `dump` has read, and the ways to print it. */
#pragma once

#include "cmd/census.h"
#include "python/dump/hang.h"
#include "python/dump/task_list.h"

struct dumped_process {
	const struct census_entry *entry;
	struct process_snapshot snapshot;
	struct task_list tasks;
};

struct dump_result {
	VEC(struct dumped_process *) processes;
	struct hang hang;
};

void dump_result__put_json(const struct dump_result *result, struct output *out);

/* The deadlocks, and the waits that may be a hang's cause. */
void dump_result__put_findings(const struct dump_result *result, struct output *out);

void dumped_process__put_text(const struct dumped_process *process, const struct hang *hang,
			      struct output *out);
