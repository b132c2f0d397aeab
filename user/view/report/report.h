/* SPDX-License-Identifier: MIT */
/* The tables of `report --by`. Each kind gathers paired events, or reads a profile. */
#pragma once

#include "model/builder.h"
#include "view/report/groups.h"

struct report_kind {
	const char *name;
	u32 extra_events; /* that a capture must have */
	bool needs_sched;

	/* Either a table of a profile, for which see model/builder.h and capture__snapshot(), */
	struct table *(*of_profile)(const struct profile *profile);
	struct builder_opts shape;

	/* or one of what groups__new() has gathered. */
	struct table *(*of_groups)(const struct groups *groups);
	struct gathering gathering;
};

/*
 * Tables come in their default order. That of an empty profile or of no groups has its columns, so
 * -s can be checked before a capture starts.
 */
extern const struct report_kind report_by_function, report_by_line, report_by_task,
	report_by_thread, report_by_process, report_by_syscall, report_by_wait, report_by_gil,
	report_by_gc, report_by_import, report_by_stall, report_by_exception;

/* An unknown name is -EINVAL, with the choices as the remedy. */
int report__find_kind(const char *name, const struct report_kind **kind);

/* Fails, with the remedy, if a recording that began so cannot have what the table needs. */
int report__check_source(const struct report_kind *kind, const struct start_event *start);
