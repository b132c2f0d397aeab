/* SPDX-License-Identifier: MIT */
/* How each kind of event looks on a timeline. A mark points into its event. */
#pragma once

#include "export/canvas.h"
#include "model/event.h"

struct mark marks__of_call(const struct catalog *catalog, const struct event *event);

/* For any other event that is one slice or one instant. */
struct mark marks__of(const struct catalog *catalog, const struct event *event);

/* When something began that ended at `ts`. A damaged recording may claim any duration. */
static inline u64 began_at(u64 ts, u64 duration_ns)
{
	return ts - MIN(ts, duration_ns);
}

static inline struct mark marks__span(const char *category, const char *name, u64 from, u64 to)
{
	return (struct mark){
		.shape = MARK_SPAN,
		.ts = from,
		.duration_ns = to - MIN(from, to),
		.category = category,
		.name = name,
	};
}
