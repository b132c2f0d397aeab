// SPDX-License-Identifier: MIT
/*
 * speedscope's own format: a profile for each call stack's calls or each thread's samples, in time
 * order. A profile has to be written in one piece, so all are held, packed, until the end.
 */
#include "base/alloc.h"
#include "base/json.h"
#include "base/reader.h"
#include "export/formats.h"
#include "export/marks.h"

struct series {
	u32 pid, tid;
	u32 call_stack;
	bool sampled;
	u64 end; /* of calls, the time since the start; of samples, their weight */
	/* Pairs of varints: how much `end` grew, and a stack or twice a function, +1 to close. */
	struct strbuf packed;
};

struct speedscope {
	struct sink sink;
	struct catalog *catalog;
	struct spool spool;
	struct json json;
	u64 start_ts;
	VEC(struct series) all;
	struct hashmap by_id;	     /* an index + 1, by tid and call stack */
	struct hashmap thread_names; /* in the catalog, by tid */
};

static struct series *series_of(struct speedscope *speedscope, const struct event *event)
{
	struct series new = { .pid = event->pid, .tid = event->tid };
	u64 *index;

	new.sampled = event->kind == EVENT_SAMPLE;
	new.call_stack = new.sampled ? UINT32_MAX : event->call.stack_id;
	index = &hashmap__slot(&speedscope->by_id, hashmap__pair(new.tid, new.call_stack))->value;
	if (!*index) {
		vec__push(&speedscope->all, new);
		*index = speedscope->all.len;
	}
	return &speedscope->all.items[*index - 1];
}

static void series__add(struct series *series, u64 length, u64 what)
{
	strbuf__put_varint(&series->packed, length);
	strbuf__put_varint(&series->packed, what);
	series->end += length;
}

static void add_call(struct speedscope *speedscope, const struct event *event)
{
	struct series *series = series_of(speedscope, event);
	u64 at = began_at(marks__of_call(speedscope->catalog, event).ts, speedscope->start_ts);

	series__add(series, MAX(at, series->end) - series->end,
		    (u64)event->call.function << 1 | (event->kind == EVENT_RETURN));
}

static void put_calls(struct speedscope *speedscope, struct reader packed)
{
	struct json *json = &speedscope->json;
	u64 at = 0;

	json__open_array(json, "events");
	while (reader__left(&packed) && !spool__drain(&speedscope->spool)) {
		u64 what;

		at += reader__varint(&packed);
		what = reader__varint(&packed);
		json__open_object(json, NULL);
		json__string(json, "type", what & 1 ? "C" : "O");
		json__uint(json, "frame", what >> 1);
		json__uint(json, "at", at);
		json__close_object(json);
	}
	json__close_array(json);
}

static void put_samples(struct speedscope *speedscope, struct reader packed)
{
	struct json *json = &speedscope->json;
	struct reader again = packed;

	json__open_array(json, "weights");
	while (reader__left(&packed) && !spool__drain(&speedscope->spool)) {
		json__uint(json, NULL, reader__varint(&packed));
		reader__varint(&packed);
	}
	json__close_array(json);
	json__open_array(json, "samples");
	while (reader__left(&again) && !spool__drain(&speedscope->spool)) {
		struct stack stack;

		reader__varint(&again);
		stack = catalog__stack(speedscope->catalog, reader__varint(&again));
		json__open_array(json, NULL);
		for (size_t i = 0; i < stack.len; i++)
			json__uint(json, NULL, stack.frames[i].function);
		json__close_array(json);
	}
	json__close_array(json);
}

static void put_series(struct speedscope *speedscope, const struct series *series)
{
	const char *thread = hashmap__get(&speedscope->thread_names, series->tid);
	struct reader packed = reader__of(series->packed.data, series->packed.len);
	scoped(strbuf__free) struct strbuf name = {};
	struct json *json = &speedscope->json;

	strbuf__printf(&name, "%s %u of process %u", thread ?: "Thread", series->tid, series->pid);
	if (!series->sampled)
		strbuf__printf(&name, ", stack %u", series->call_stack);
	json__open_object(json, NULL);
	json__string(json, "type", series->sampled ? "sampled" : "evented");
	json__string(json, "name", name.data);
	json__string(json, "unit", "nanoseconds");
	json__uint(json, "startValue", 0);
	json__uint(json, "endValue", series->end);
	(series->sampled ? put_samples : put_calls)(speedscope, packed);
	json__close_object(json);
}

static void put_frames(struct speedscope *speedscope)
{
	struct json *json = &speedscope->json;

	json__open_object(json, "shared");
	json__open_array(json, "frames");
	for (function_ref ref = 0; ref < catalog__function_count(speedscope->catalog); ref++) {
		const struct function *function = catalog__function(speedscope->catalog, ref);

		json__open_object(json, NULL);
		json__string(json, "name", function->name);
		json__string(json, "file", function->file);
		json__uint(json, "line", function->line);
		json__close_object(json);
	}
	json__close_array(json);
	json__close_object(json);
}

static int put_file(struct speedscope *speedscope)
{
	struct json *json = &speedscope->json;

	json__open_object(json, NULL);
	json__string(json, "$schema", "https://www.speedscope.app/file-format-schema.json");
	json__string(json, "exporter", "pybpftrace@" VERSION);
	put_frames(speedscope);
	json__open_array(json, "profiles");
	vec__for_each(&speedscope->all, series)
		put_series(speedscope, series);
	json__close_array(json);
	json__close_line(json);
	return spool__flush(&speedscope->spool);
}

static int speedscope__push(struct sink *sink, const struct event *event)
{
	struct speedscope *speedscope = container_of(sink, struct speedscope, sink);

	switch (event->kind) {
	case EVENT_START:
		speedscope->start_ts = event->ts;
		return aggregate__check_mode(&event->start);
	case EVENT_CALL:
	case EVENT_RETURN:
		add_call(speedscope, event);
		return 0;
	case EVENT_SAMPLE:
		series__add(series_of(speedscope, event), event->sample.weight_ns, event->stack);
		return 0;
	case EVENT_NAME:
		if (event->name.owner == NAME_THREAD && event->name.name)
			hashmap__slot(&speedscope->thread_names, event->tid)->pointer =
				(void *)catalog__add_string(speedscope->catalog, event->name.name);
		return 0;
	case EVENT_END:
		return put_file(speedscope);
	default:
		return 0;
	}
}

static void speedscope__free(struct sink *sink)
{
	struct speedscope *speedscope = container_of(sink, struct speedscope, sink);

	vec__for_each(&speedscope->all, series)
		strbuf__free(&series->packed);
	vec__free(&speedscope->all);
	hashmap__drop(&speedscope->by_id);
	hashmap__drop(&speedscope->thread_names);
	spool__free(&speedscope->spool);
	free(speedscope);
}

struct sink *speedscope__open(struct catalog *catalog, FILE *out)
{
	struct speedscope *speedscope = xnew(struct speedscope);

	speedscope->sink = (struct sink){ speedscope__push, .free = speedscope__free };
	speedscope->catalog = catalog;
	speedscope->spool.file = out;
	speedscope->json.out = &speedscope->spool.buf;
	return &speedscope->sink;
}
