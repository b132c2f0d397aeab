// SPDX-License-Identifier: MIT
/* Collections and imports, each of which two records make. */
#include "base/alloc.h"
#include "decode/labels.h"
#include "decode/stacks.h"
#include "records/span.h"
#include "sources/source.h"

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

static int decode_begin(struct source_state *self, const struct record *record, size_t size)
{
	struct span **innermost = source__thread(self, record->who.tid);
	struct span *span = xnew(struct span);

	span->outer = *innermost;
	span->begin = *(const struct span_record *)record;
	span->stack = stacks__take(self->stream, record);
	span->module = labels__take(self->stream, record->who.tid);
	*innermost = span;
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

static int push_span(struct source_state *self, const struct span *span,
		     const struct span_record *end)
{
	u64 duration_ns = end->head.ts - span->begin.head.ts;
	struct event event = event_for(EVENT_IMPORT, &end->head);

	event.stack = span->stack;
	switch (end->head.detail) {
	case SPAN_GC:
		event.kind = EVENT_GC;
		event.gc = (struct gc_event){ duration_ns, (s32)span->begin.value, end->value };
		return stream__push(self->stream, &event);
	case SPAN_IMPORT:
		if (repeats_outer(span)) {
			span->outer->compile_ns += span->compile_ns;
			return 0;
		}
		event.import =
			(struct import_event){ span->module ?: "", count_imports(span->outer),
					       duration_ns, span->compile_ns, !end->value };
		return stream__push(self->stream, &event);
	default:
		if (span->outer)
			span->outer->compile_ns += duration_ns;
		return 0;
	}
}

static int decode_end(struct source_state *self, const struct record *record, size_t size)
{
	struct span **innermost = source__thread(self, record->who.tid);
	const struct span_record *end = (const void *)record;
	struct span *span = *innermost, *outer;
	int err;

	while (span && (span->begin.stack_pointer != end->stack_pointer ||
			span->begin.head.detail != record->detail))
		span = span->outer;
	if (!span)
		return 0;
	err = push_span(self, span, end);
	outer = span->outer;
	free_spans(*innermost, outer);
	*innermost = outer;
	return err;
}

static void release_thread(void *innermost)
{
	free_spans(*(struct span **)innermost, NULL);
}

static void keep(struct source_state *self)
{
	hashmap__for_each(&self->threads, entry)
		for (struct span *span = *(struct span **)entry->pointer; span; span = span->outer)
			catalog__keep_stack(self->stream->catalog, span->stack);
}

static void add_probes(struct source_state *self, struct binary *binary, const struct plan *plan)
{
	static const struct {
		u32 event;
		const char *what;
	} kinds[] = {
		[SITES_GC] = { EXTRA_GC, "collections" },
		[SITES_IMPORT] = { EXTRA_IMPORT, "imports" },
		[SITES_COMPILE] = { EXTRA_IMPORT, "times of compiling" },
	};

	for (size_t kind = 0; plan && kind < ARRAY_SIZE(kinds); kind++)
		if (self->opts->extra_events & kinds[kind].event)
			binary__add_sites(binary, PROBES_EVENTS,
					  programs__get(self->programs, on_event_site), plan, kind,
					  kinds[kind].what);
}

static bool choose(struct source_state *self, struct programs *programs)
{
	if (!(self->opts->extra_events & (EXTRA_GC | EXTRA_IMPORT)))
		return false;
	programs->uprobes = true;
	programs__expect(programs, TRAFFIC_BRISK);
	programs__pick(programs, on_event_site);
	return true;
}

const struct source spans_source = {
	.choose = choose,
	.decode = { [RECORD_SPAN_BEGIN] = decode_begin, [RECORD_SPAN_END] = decode_end },
	.add_probes = add_probes,
	.keep = keep,
	.thread = { sizeof(struct span *), release_thread },
};
