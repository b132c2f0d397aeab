/* SPDX-License-Identifier: MIT */
/*
 * What a timeline is drawn with: tracks, and on them slices, instants and arrows. A format of
 * timelines implements these operations and knows nothing of events.
 */
#pragma once

#include "export/spool.h"
#include "model/values/value.h"

enum track_kind {
	TRACK_PROCESS,
	TRACK_THREAD,
	TRACK_COUNTER, /* of bytes; belongs to a process */
	TRACK_EXTRA,   /* belongs to a thread, a process or, with pid 0, the machine */
};

struct track {
	enum track_kind kind;
	u64 id;
	u64 parent; /* the id of the track that an extra one belongs to, or 0 */
	u32 pid, tid;
};

enum mark_shape {
	MARK_BEGIN,
	MARK_END, /* of the track's innermost open slice, and named as that is */
	MARK_SPAN,
	MARK_INSTANT,
	MARK_LEVEL, /* of a counter, from now on: the first argument's number */
};

enum arg_type {
	ARG_TEXT,   /* left out if NULL */
	ARG_NUMBER, /* signed */
	ARG_STACK,  /* left out if empty */
};

struct arg {
	const char *name;
	enum arg_type type;
	union {
		const char *text;
		s64 number;
		stack_ref stack;
	};
};

#define MAX_ARGS 6

/* Marks come in no order of time, but the slices of one track always nest. */
struct mark {
	enum mark_shape shape;
	u64 ts;
	u64 duration_ns; /* of a span */
	const char *category;
	const char *name; /* NULL for the function's name */
	function_ref function;
	u64 arrow_out, arrow_in;       /* the two ends of an arrow share a number; 0 for none */
	struct arg args[MAX_ARGS];     /* those that have a name */
	value_list arguments, results; /* of a call */
};

/* It comes first in a struct of its format, which is freed with it. */
struct canvas {
	const struct catalog *catalog;
	struct spool spool;

	/*
	 * Comes before the track's first mark, and again when its name changes. A process has the
	 * name "" until after its last mark, since Perfetto keeps the first that it is given.
	 */
	void (*name_track)(struct canvas *canvas, const struct track *track, const char *name);
	void (*draw)(struct canvas *canvas, const struct track *track, const struct mark *mark);
	void (*finish)(struct canvas *canvas);	/* optional */
	void (*release)(struct canvas *canvas); /* optional: frees what the format holds */
};

static inline struct arg text_arg(const char *name, const char *text)
{
	return (struct arg){ name, ARG_TEXT, .text = text };
}

static inline struct arg number_arg(const char *name, u64 number)
{
	return (struct arg){ name, ARG_NUMBER, .number = (s64)number };
}

static inline struct arg stack_arg(const char *name, stack_ref stack)
{
	return (struct arg){ name, ARG_STACK, .stack = stack };
}

/* Passes each argument that is shown to `put`: the mark's own, and then the values of its call. */
void mark__put_args(const struct mark *mark, void (*put)(void *context, const struct arg *arg),
		    void *context);

/* A stack as the text of an argument: a frame a line, outermost first. */
void canvas__put_stack(const struct canvas *canvas, struct strbuf *out, stack_ref ref);
