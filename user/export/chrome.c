// SPDX-License-Identifier: MIT
/* A timeline in Chrome's Trace Event Format, one event a line. */
#include <inttypes.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/json.h"
#include "base/units.h"
#include "export/formats.h"
#include "export/timeline.h"

/* The format has only processes and threads, so other tracks get ids that no task can have. */
#define PID_LIMIT (1U << 22)

struct chrome {
	struct canvas canvas;
	struct json json;
	bool has_machine;
};

static void put_microseconds(struct json *json, const char *key, u64 ns)
{
	json__raw(json, key,
		  units__format("%" PRIu64 ".%03" PRIu64, ns / NS_PER_US, ns % NS_PER_US).text);
}

static void open_record(struct json *json, const char *phase, const struct track *track)
{
	json__open_object(json, NULL);
	json__string(json, "ph", phase);
	json__uint(json, "pid", track->pid ?: PID_LIMIT);
	json__uint(json, "tid", track->kind == TRACK_EXTRA ? PID_LIMIT + track->id : track->tid);
}

static void close_record(struct json *json)
{
	json__close_object(json);
	strbuf__putc(json->out, '\n');
}

static void put_name(struct json *json, const struct track *track, const char *name)
{
	open_record(json, "M", track);
	json__string(json, "name", track->kind == TRACK_PROCESS ? "process_name" : "thread_name");
	json__open_object(json, "args");
	json__string(json, "name", name);
	json__close_object(json);
	close_record(json);
}

static void name_track(struct canvas *canvas, const struct track *track, const char *name)
{
	struct chrome *chrome = container_of(canvas, struct chrome, canvas);

	if (!track->pid && !chrome->has_machine) {
		put_name(&chrome->json, &(struct track){ .kind = TRACK_PROCESS }, "Machine");
		chrome->has_machine = true;
	}
	if (*name && track->kind != TRACK_COUNTER)
		put_name(&chrome->json, track, name);
}

static void put_arg(void *context, const struct arg *arg)
{
	struct chrome *chrome = context;
	scoped(strbuf__free) struct strbuf stack = {};

	if (arg->type == ARG_TEXT) {
		json__string(&chrome->json, arg->name, arg->text);
	} else if (arg->type == ARG_NUMBER) {
		json__int(&chrome->json, arg->name, arg->number);
	} else {
		canvas__put_stack(&chrome->canvas, &stack, arg->stack);
		json__string(&chrome->json, arg->name, strbuf__str(&stack));
	}
}

static void put_details(struct chrome *chrome, const struct mark *mark)
{
	const struct function *function = catalog__function(chrome->canvas.catalog, mark->function);
	struct json *json = &chrome->json;

	if (mark->shape != MARK_END)
		json__string(json, "cat", mark->category);
	/* The format lets an end go without, but speedscope then ignores it. */
	json__string(json, "name", mark->name ?: function->name);
	json__open_object(json, "args");
	if (mark->shape == MARK_BEGIN && !mark->name && *function->file) {
		json__string(json, "file", function->file);
		json__uint(json, "line", function->line);
	}
	mark__put_args(mark, put_arg, chrome);
	json__close_object(json);
}

static void put_arrow_end(struct json *json, const char *phase, const struct track *track, u64 ts,
			  u64 arrow)
{
	open_record(json, phase, track);
	put_microseconds(json, "ts", ts);
	json__raw(json, NULL, "\"cat\":\"arrow\",\"name\":\"arrow\",\"bp\":\"e\"");
	json__uint(json, "id", arrow);
	close_record(json);
}

static void draw(struct canvas *canvas, const struct track *track, const struct mark *mark)
{
	static const char *const phases[] = {
		[MARK_BEGIN] = "B",   [MARK_END] = "E",	  [MARK_SPAN] = "X",
		[MARK_INSTANT] = "i", [MARK_LEVEL] = "C",
	};
	struct chrome *chrome = container_of(canvas, struct chrome, canvas);
	struct json *json = &chrome->json;
	/* An arrow binds to a slice, never to an instant. */
	enum mark_shape shape = mark->arrow_out || mark->arrow_in ? MARK_SPAN : mark->shape;

	open_record(json, phases[shape], track);
	put_microseconds(json, "ts", mark->ts);
	if (shape == MARK_SPAN)
		put_microseconds(json, "dur", mark->duration_ns);
	put_details(chrome, mark);
	close_record(json);
	if (mark->arrow_out)
		put_arrow_end(json, "s", track, mark->ts, mark->arrow_out);
	if (mark->arrow_in)
		put_arrow_end(json, "f", track, mark->ts, mark->arrow_in);
}

static void finish(struct canvas *canvas)
{
	struct json *json = &container_of(canvas, struct chrome, canvas)->json;

	json__close_array(json);
	close_record(json);
}

struct sink *chrome__open(struct catalog *catalog, FILE *out)
{
	struct chrome *chrome = xnew(struct chrome);

	chrome->canvas =
		(struct canvas){ catalog, { .file = out }, name_track, draw, .finish = finish };
	chrome->json.out = &chrome->canvas.spool.buf;
	json__open_object(&chrome->json, NULL);
	json__string(&chrome->json, "displayTimeUnit", "ns");
	json__open_array(&chrome->json, "traceEvents");
	return timeline__new(&chrome->canvas);
}
