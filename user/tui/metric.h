/* SPDX-License-Identifier: MIT */
/* The figures that the screens show of a function, each in a column of its own. */
#pragma once

#include "model/flat.h"
#include "tui/line_writer.h"

enum metric {
	METRIC_NONE, /* ends a list */
	METRIC_SELF_SHARE,
	METRIC_TOTAL_SHARE,
	METRIC_IDLE_SHARE,
	METRIC_SELF,
	METRIC_TOTAL,
	METRIC_OFF_CPU,
	METRIC_SAMPLES,
	METRIC_CALLS,
	METRIC_RATE,
	METRIC_MEAN,
	METRIC_P99,
	METRIC_MAX,
	NR_METRICS,
};

/* Shares are in hundredths of a percent, the rate in hundredths of a call a second. */
struct metrics {
	u64 of[NR_METRICS];
	u32 vague; /* a bit for each that is an estimate with too little evidence */
};

#define SHARE_WHOLE 10000

/* Shares and the rate are those within `span_ns`. */
struct metrics metrics__of(const struct flat_row *row, u64 span_ns);

u64 metric__share(u64 part, u64 whole);

/* The time on the CPU. */
static inline u64 busy_ns(u64 total_ns, u64 off_cpu_ns)
{
	return total_ns - MIN(off_cpu_ns, total_ns);
}

/* The columns that it takes, with the space after it. */
int metric__width(enum metric metric);

void metric__draw_title(enum metric metric, struct line_writer *writer, bool sorted);
void metric__draw(enum metric metric, struct line_writer *writer, const struct metrics *metrics);
