/* SPDX-License-Identifier: MIT */
/* Paired events as JSON Lines, and the parts of that format that other lines share. */
#pragma once

#include "base/json.h"
#include "model/sink.h"
#include "view/output.h"

/* It flushes `out` when it is flushed itself, and at EVENT_END. The summary line is not its job. */
struct sink *jsonl__new(struct catalog *catalog, struct output *out);

/* The members `function`, `file`, `line` and `kind`. */
void jsonl__put_frame(struct json *json, const struct catalog *catalog, struct frame frame);

/* An array of frames, outermost first. */
void jsonl__put_stack(struct json *json, const char *key, const struct catalog *catalog,
		      stack_ref ref);

/* The members of a `process` line, all but its pid. */
void jsonl__put_process(struct json *json, const struct process_event *process);

/* Opens an event's line, with the members that all events have. */
struct json jsonl__open_event(struct output *out, const struct event *event);

/* A member for each field of the event's row, but its duration. */
void jsonl__put_fields(struct json *json, const struct catalog *catalog, const struct event *event);
