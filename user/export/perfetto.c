// SPDX-License-Identifier: MIT
/* A timeline as Perfetto's track events: one sequence of packets, with every name interned. */
#include "base/alloc.h"
#include "export/formats.h"
#include "export/protobuf.h"
#include "export/timeline.h"

/* Field numbers and constants of perfetto_trace.proto, by message. */
enum {
	TRACE_PACKET = 1
};
enum {
	PACKET_TIMESTAMP = 8,
	PACKET_SEQUENCE_ID = 10,
	PACKET_TRACK_EVENT = 11,
	PACKET_INTERNED_DATA = 12,
	PACKET_SEQUENCE_FLAGS = 13,
	PACKET_TRACK_DESCRIPTOR = 60,
};
enum {
	SEQUENCE_STATE_CLEARED = 1
};
enum {
	DESCRIPTOR_UUID = 1,
	DESCRIPTOR_NAME = 2,
	DESCRIPTOR_PROCESS = 3,
	DESCRIPTOR_THREAD = 4,
	DESCRIPTOR_PARENT = 5,
	DESCRIPTOR_COUNTER = 8,
};
enum {
	COUNTER_UNIT = 3,
	UNIT_BYTES = 3
};
enum {
	PROCESS_PID = 1,
	PROCESS_NAME = 6
};
enum {
	THREAD_PID = 1,
	THREAD_TID = 2,
	THREAD_NAME = 5
};
enum {
	MARK_CATEGORY_IID = 3,
	MARK_ANNOTATION = 4,
	MARK_TYPE = 9,
	MARK_NAME_IID = 10,
	MARK_TRACK_UUID = 11,
	MARK_COUNTER_VALUE = 30,
	MARK_LOCATION_IID = 34,
	MARK_FLOW = 47,
	MARK_TERMINATING_FLOW = 48,
};
enum mark_type {
	TYPE_BEGIN = 1,
	TYPE_END = 2,
	TYPE_INSTANT = 3,
	TYPE_COUNTER = 4
};
enum {
	ANNOTATION_NAME_IID = 1,
	ANNOTATION_INT = 4,
	ANNOTATION_TEXT = 6,
	ANNOTATION_TEXT_IID = 17
};
enum {
	INTERNED_CATEGORY = 1,
	INTERNED_NAME = 2,
	INTERNED_ANNOTATION_NAME = 3,
	INTERNED_LOCATION = 4,
	INTERNED_TEXT = 29,
};
enum {
	ENTRY_IID = 1,
	ENTRY_TEXT = 2,
	LOCATION_LINE = 4
};

struct perfetto {
	struct canvas canvas;
	struct intern categories, names, annotation_names;
	VEC(u32) function_names; /* by function_ref; 0 until it is interned */
	VEC(bool) has_stack;	 /* by stack_ref */
	struct strbuf interned;	 /* entries that the packet under way brings in */
};

static size_t open_packet(struct strbuf *out)
{
	size_t packet = protobuf__open(out, TRACE_PACKET);

	protobuf__uint(out, PACKET_SEQUENCE_ID, 1);
	return packet;
}

/* Leaves the entry open for further fields. */
static size_t open_entry(struct strbuf *out, u32 field, u32 iid, const char *text)
{
	size_t entry = protobuf__open(out, field);

	protobuf__uint(out, ENTRY_IID, iid);
	protobuf__string(out, ENTRY_TEXT, text);
	return entry;
}

static u32 text_iid(struct perfetto *perfetto, struct intern *table, u32 field, const char *text)
{
	size_t known = table->all.len;
	u32 iid = intern__add(table, text, strlen(text)) + 1;

	if (iid > known)
		protobuf__close(&perfetto->interned,
				open_entry(&perfetto->interned, field, iid, text));
	return iid;
}

static void put_function(struct perfetto *perfetto, struct strbuf *out, function_ref ref)
{
	const struct function *function = catalog__function(perfetto->canvas.catalog, ref);
	u32 *name = vec__slot(&perfetto->function_names, ref);

	if (!*name) {
		size_t entry =
			open_entry(&perfetto->interned, INTERNED_LOCATION, ref + 1, function->file);

		protobuf__uint(&perfetto->interned, LOCATION_LINE, function->line);
		protobuf__close(&perfetto->interned, entry);
		*name = text_iid(perfetto, &perfetto->names, INTERNED_NAME, function->name);
	}
	protobuf__uint(out, MARK_NAME_IID, *name);
	if (*function->file)
		protobuf__uint(out, MARK_LOCATION_IID, ref + 1);
}

static u32 stack_iid(struct perfetto *perfetto, stack_ref stack)
{
	bool *has_stack = vec__slot(&perfetto->has_stack, stack);
	scoped(strbuf__free) struct strbuf text = {};

	if (!*has_stack) {
		canvas__put_stack(&perfetto->canvas, &text, stack);
		protobuf__close(&perfetto->interned, open_entry(&perfetto->interned, INTERNED_TEXT,
								stack, strbuf__str(&text)));
		*has_stack = true;
	}
	return stack;
}

static void put_arg(void *context, const struct arg *arg)
{
	struct perfetto *perfetto = context;
	struct strbuf *out = &perfetto->canvas.spool.buf;
	size_t annotation = protobuf__open(out, MARK_ANNOTATION);

	protobuf__uint(out, ANNOTATION_NAME_IID,
		       text_iid(perfetto, &perfetto->annotation_names, INTERNED_ANNOTATION_NAME,
				arg->name));
	if (arg->type == ARG_TEXT)
		protobuf__string(out, ANNOTATION_TEXT, arg->text);
	else if (arg->type == ARG_NUMBER)
		protobuf__uint(out, ANNOTATION_INT, arg->number);
	else
		protobuf__uint(out, ANNOTATION_TEXT_IID, stack_iid(perfetto, arg->stack));
	protobuf__close(out, annotation);
}

static void put_details(struct perfetto *perfetto, struct strbuf *out, const struct mark *mark)
{
	if (mark->shape != MARK_END) {
		protobuf__uint(out, MARK_CATEGORY_IID,
			       text_iid(perfetto, &perfetto->categories, INTERNED_CATEGORY,
					mark->category));
		if (mark->name)
			protobuf__uint(
				out, MARK_NAME_IID,
				text_iid(perfetto, &perfetto->names, INTERNED_NAME, mark->name));
		else
			put_function(perfetto, out, mark->function);
	}
	if (mark->arrow_out)
		protobuf__fixed64(out, MARK_FLOW, mark->arrow_out);
	if (mark->arrow_in)
		protobuf__fixed64(out, MARK_TERMINATING_FLOW, mark->arrow_in);
	mark__put_args(mark, put_arg, perfetto);
}

static void put_mark(struct perfetto *perfetto, const struct track *track, enum mark_type type,
		     const struct mark *mark)
{
	struct strbuf *out = &perfetto->canvas.spool.buf;
	size_t packet = open_packet(out), nested;

	protobuf__uint(out, PACKET_TIMESTAMP, mark->ts);
	nested = protobuf__open(out, PACKET_TRACK_EVENT);
	protobuf__uint(out, MARK_TYPE, type);
	protobuf__uint(out, MARK_TRACK_UUID, track->id);
	if (type == TYPE_COUNTER)
		protobuf__uint(out, MARK_COUNTER_VALUE, mark->args[0].number);
	else
		put_details(perfetto, out, mark);
	protobuf__close(out, nested);
	if (perfetto->interned.len)
		protobuf__bytes(out, PACKET_INTERNED_DATA, perfetto->interned.data,
				perfetto->interned.len);
	strbuf__truncate(&perfetto->interned, 0);
	protobuf__close(out, packet);
}

static void draw(struct canvas *canvas, const struct track *track, const struct mark *mark)
{
	static const enum mark_type types[] = {
		[MARK_BEGIN] = TYPE_BEGIN,   [MARK_END] = TYPE_END,
		[MARK_SPAN] = TYPE_BEGIN,    [MARK_INSTANT] = TYPE_INSTANT,
		[MARK_LEVEL] = TYPE_COUNTER,
	};
	struct perfetto *perfetto = container_of(canvas, struct perfetto, canvas);

	put_mark(perfetto, track, types[mark->shape], mark);
	if (mark->shape == MARK_SPAN)
		put_mark(perfetto, track, TYPE_END,
			 &(struct mark){ .shape = MARK_END, .ts = mark->ts + mark->duration_ns });
}

static void put_identity(struct strbuf *out, const struct track *track, const char *name)
{
	size_t nested;

	switch (track->kind) {
	case TRACK_PROCESS:
		nested = protobuf__open(out, DESCRIPTOR_PROCESS);
		protobuf__uint(out, PROCESS_PID, track->pid);
		protobuf__string(out, PROCESS_NAME, name);
		protobuf__close(out, nested);
		break;
	case TRACK_THREAD:
		nested = protobuf__open(out, DESCRIPTOR_THREAD);
		protobuf__uint(out, THREAD_PID, track->pid);
		protobuf__uint(out, THREAD_TID, track->tid);
		protobuf__string(out, THREAD_NAME, name);
		protobuf__close(out, nested);
		break;
	case TRACK_COUNTER:
		nested = protobuf__open(out, DESCRIPTOR_COUNTER);
		protobuf__uint(out, COUNTER_UNIT, UNIT_BYTES);
		protobuf__close(out, nested);
		__attribute__((fallthrough));
	case TRACK_EXTRA:
		protobuf__string(out, DESCRIPTOR_NAME, name);
		if (track->parent)
			protobuf__uint(out, DESCRIPTOR_PARENT, track->parent);
		break;
	}
}

static void name_track(struct canvas *canvas, const struct track *track, const char *name)
{
	struct strbuf *out = &canvas->spool.buf;
	size_t packet = open_packet(out);
	size_t descriptor = protobuf__open(out, PACKET_TRACK_DESCRIPTOR);

	protobuf__uint(out, DESCRIPTOR_UUID, track->id);
	put_identity(out, track, name);
	protobuf__close(out, descriptor);
	protobuf__close(out, packet);
}

static void release(struct canvas *canvas)
{
	struct perfetto *perfetto = container_of(canvas, struct perfetto, canvas);

	intern__free(&perfetto->categories);
	intern__free(&perfetto->names);
	intern__free(&perfetto->annotation_names);
	vec__free(&perfetto->function_names);
	vec__free(&perfetto->has_stack);
	strbuf__free(&perfetto->interned);
}

struct sink *perfetto__open(struct catalog *catalog, FILE *out)
{
	struct perfetto *perfetto = xnew(struct perfetto);
	struct strbuf *buf = &perfetto->canvas.spool.buf;
	size_t packet;

	perfetto->canvas =
		(struct canvas){ catalog, { .file = out }, name_track, draw, .release = release };
	packet = open_packet(buf);
	protobuf__uint(buf, PACKET_SEQUENCE_FLAGS, SEQUENCE_STATE_CLEARED);
	protobuf__close(buf, packet);
	return timeline__new(&perfetto->canvas);
}
