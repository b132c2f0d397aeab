// SPDX-License-Identifier: MIT
#include "sources/spans.h"

#include "base/alloc.h"
#include "decode/labels.h"
#include "decode/stacks.h"

struct span {
	struct span *outer;
	struct span_record begin;
	stack_ref stack;
	char *module;
	u64 compile_ns;
};

/* Frees the spans from `span` outwards, up to `kept`. */
static void free_spans(struct span *span, const struct span *kept)
{
	for (struct span *outer; span != kept; span = outer) {
		outer = span->outer;
		free(span->module);
		free(span);
	}
}

int spans__decode_begin(struct stream *stream, const struct record *record, size_t size)
{
	struct hashmap_entry *innermost = hashmap__slot(&stream->spans, record->who.tid);
	struct span *span = xnew(struct span);

	span->outer = innermost->pointer;
	span->begin = *(const struct span_record *)record;
	span->stack = stacks__take(stream, record);
	span->module = labels__take(stream, record->who.tid);
	innermost->pointer = span;
	return 0;
}

/* Python 2 loads a package, and within that its __init__ under the same name. */
static bool repeats_outer(const struct span *span)
{
	return span->module && span->outer && span->outer->module &&
	       !strcmp(span->outer->module, span->module);
}

static u32 count_imports(const struct span *span)
{
	u32 count = 0;

	for (; span; span = span->outer)
		count += span->begin.head.detail == SPAN_IMPORT && !repeats_outer(span);
	return count;
}

static int push_span(struct stream *stream, const struct span *span, const struct span_record *end)
{
	u64 duration_ns = end->head.ts - span->begin.head.ts;
	struct event event = event_for(EVENT_IMPORT, &end->head);

	event.stack = span->stack;
	switch (end->head.detail) {
	case SPAN_GC:
		event.kind = EVENT_GC;
		event.gc = (struct gc_event){ duration_ns, (s32)span->begin.value, end->value };
		return stream__push(stream, &event);
	case SPAN_IMPORT:
		if (repeats_outer(span)) {
			span->outer->compile_ns += span->compile_ns;
			return 0;
		}
		event.import =
			(struct import_event){ span->module ?: "", count_imports(span->outer),
					       duration_ns, span->compile_ns, !end->value };
		return stream__push(stream, &event);
	default:
		if (span->outer)
			span->outer->compile_ns += duration_ns;
		return 0;
	}
}

int spans__decode_end(struct stream *stream, const struct record *record, size_t size)
{
	struct hashmap_entry *innermost = hashmap__find(&stream->spans, record->who.tid);
	const struct span_record *end = (const void *)record;
	struct span *span = innermost ? innermost->pointer : NULL, *outer;
	int err;

	while (span && (span->begin.stack_pointer != end->stack_pointer ||
			span->begin.head.detail != record->detail))
		span = span->outer;
	if (!span)
		return 0;
	err = push_span(stream, span, end);
	outer = span->outer;
	free_spans(innermost->pointer, outer);
	innermost->pointer = outer;
	return err;
}

int spans__decode_exception(struct stream *stream, const struct record *record, size_t size)
{
	cleanup(free) char *type = labels__take(stream, record->who.tid);
	struct event event = event_for(EVENT_EXCEPTION, record);

	event.stack = stacks__take(stream, record);
	event.exception.type = type ?: "";
	return stream__push(stream, &event);
}

void spans__forget_thread(struct stream *stream, u32 tid)
{
	free_spans(hashmap__remove(&stream->spans, tid), NULL);
}

void spans__free(struct stream *stream)
{
	hashmap__for_each(&stream->spans, entry)
		free_spans(entry->pointer, NULL);
	hashmap__drop(&stream->spans);
}
