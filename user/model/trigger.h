/* SPDX-License-Identifier: MIT */
/* The events that make a flight recorder write a file: a slow call, an exception, a stall, a crash.
 */
#pragma once

#include "model/event.h"

enum trigger_kind {
	TRIGGER_CRASH,
	TRIGGER_SLOW_CALL,
	TRIGGER_EXCEPTION,
	TRIGGER_STALL,
};

struct trigger {
	enum trigger_kind kind;
	char *text; /* as it was typed */
	pattern_list
		patterns; /* of functions or of types; it owns them. None stand for all types. */
	u64 min_ns;
};

typedef VEC(struct trigger) trigger_list;

/* "PAT>TIME", "TIME", "exception[:TYPE]", "TYPE", "stall[>TIME]" or "crash". */
int trigger__parse(struct trigger *trigger, const char *text);
void trigger__free(struct trigger *trigger);

/* Takes paired events. If one sets it off, `start_ts` is when that began. */
bool trigger__fires(const struct trigger *trigger, const struct catalog *catalog,
		    const struct event *event, u64 *start_ts);

/* For such an event: "handle took 312 ms". */
void trigger__describe(const struct trigger *trigger, const struct catalog *catalog,
		       const struct event *event, struct strbuf *out);
