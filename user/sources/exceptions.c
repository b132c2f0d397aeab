// SPDX-License-Identifier: MIT
/*
 * Exceptions. Each is told where it was raised, but who caught it is known only once its traceback
 * is freed, which is mostly at the end of the handler. Until then the stream waits here.
 */
#include "base/alloc.h"
#include "base/clock.h"
#include "decode/functions.h"
#include "decode/labels.h"
#include "decode/stacks.h"
#include "identity.h"
#include "model/backlog.h"
#include "python/plan/layouts.h"
#include "records/exception.h"
#include "sources/values/message.h"
#include "sources/values/picker.h"
#include "sources/values/plan.h"

#define PATIENCE_NS NS_PER_SEC
#define MAX_HELD    (1 << 18)

/* A frame that an exception has reached. */
struct station {
	u64 frame;
	stack_ref place;
};

struct raised {
	struct held_event *held;
	u64 origin;
	struct raised *older; /* one that is still about from the same frame and instruction */
	VEC(struct station) way;
	bool superseded; /* another has come to its last frame since, so that ran on */
};

struct exceptions {
	struct sink sink;
	struct backlog backlog;
	struct hashmap by_origin, by_last_frame;
	bool is_patient;
};

static u64 key_of(const struct record *record, u64 address)
{
	return identity__mix(address, (u64)record->who.image << 48);
}

static void leave_last_frame(struct exceptions *all, const struct raised *raised)
{
	if (raised->way.len &&
	    hashmap__get(&all->by_last_frame, vec__last(&raised->way)->frame) == raised)
		hashmap__remove(&all->by_last_frame, vec__last(&raised->way)->frame);
}

static void settle(struct exceptions *all, struct raised *raised, stack_ref caught_in, bool is_sure)
{
	struct raised **link =
		(struct raised **)&hashmap__slot(&all->by_origin, raised->origin)->pointer;

	raised->held->event->exception.caught_in = caught_in;
	raised->held->event->exception.unsettled = !is_sure;
	raised->held->awaited = NULL;
	while (*link != raised)
		link = &(*link)->older;
	*link = raised->older;
	if (!hashmap__get(&all->by_origin, raised->origin))
		hashmap__remove(&all->by_origin, raised->origin);
	leave_last_frame(all, raised);
	vec__free(&raised->way);
	free(raised);
}

/* Stops waiting for those that were raised before that time, and for as many as are too many. */
static int give_up(struct exceptions *all, u64 before_ns)
{
	int err = backlog__release(&all->backlog);

	for (struct held_event *first;
	     !err && (first = backlog__first(&all->backlog)) &&
	     (first->event->ts < before_ns || all->backlog.len > MAX_HELD);
	     err = backlog__release(&all->backlog)) {
		struct raised *raised = first->awaited;

		settle(all, raised, vec__last(&raised->way)->place, false);
	}
	return err;
}

static void arrive(struct source_state *self, struct raised *raised,
		   const struct traceback_record *record)
{
	struct exceptions *all = self->own;
	struct frame place =
		functions__frame(images__find(self->stream, record->head.who.image), record->place);
	u64 frame = key_of(&record->head, record->frame);
	struct raised *earlier = hashmap__get(&all->by_last_frame, frame);

	if (earlier)
		earlier->superseded = true;
	if (!raised)
		return;
	raised->superseded = false;
	leave_last_frame(all, raised);
	hashmap__slot(&all->by_last_frame, frame)->pointer = raised;
	vec__push(&raised->way,
		  (struct station){ frame, catalog__add_stack(self->stream->catalog, &place, 1) });
}

static int decode_message(struct source_state *self, const struct record *record, size_t size)
{
	struct kept_values **message = source__thread(self, record->who.tid);

	free(*message);
	*message = kept_values__new((const void *)record, size);
	return 0;
}

static int decode_raise(struct source_state *self, const struct record *record, size_t size)
{
	struct kept_values **slot = source__thread(self, record->who.tid);
	cleanup(free) struct kept_values *parts = take(*slot);
	cleanup(free) char *type = labels__take(self->stream, record->who.tid), *message = NULL;
	const struct traceback_record *entry = (const void *)record;
	struct event event = event_for(EVENT_EXCEPTION, record);
	struct raised *raised = xnew(struct raised);
	struct exceptions *all = self->own;
	struct hashmap_entry *newest;

	if (parts)
		message = message__decode(items__of(&parts->record, parts->size), type ?: "",
					  images__find(self->stream, record->who.image));
	event.stack = stacks__take(self->stream, record);
	event.exception = (struct exception_event){ type ?: "", .message = message };
	self->stream->now = event.ts = MAX(event.ts, self->stream->now);
	raised->held = backlog__hold(&all->backlog, &event, raised);
	raised->origin = key_of(record, entry->origin);
	newest = hashmap__slot(&all->by_origin, raised->origin);
	raised->older = newest->pointer;
	newest->pointer = raised;
	arrive(self, raised, entry);
	return give_up(all, 0);
}

static struct raised *find(struct source_state *self, const struct traceback_record *record)
{
	return hashmap__get(&((struct exceptions *)self->own)->by_origin,
			    key_of(&record->head, record->origin));
}

static int decode_passing(struct source_state *self, const struct record *record, size_t size)
{
	arrive(self, find(self, (const void *)record), (const void *)record);
	return 0;
}

/* Has the exception left that frame too, so that C code has taken it, or nobody? */
static bool has_escaped(const struct traceback_record *record, const struct known_image *image)
{
	const struct interpreter *interpreter = image ? image->python.interpreter : NULL;

	return !record->is_running &&
	       (!record->has_moved ||
		(interpreter && opcode__raises_again(&interpreter->plan->version, record->opcode)));
}

/* A context manager puts the traceback back as it was, so its last entry may be an earlier one. */
static int decode_freed(struct source_state *self, const struct record *record, size_t size)
{
	const struct traceback_record *entry = (const void *)record;
	struct raised *raised = find(self, entry);
	struct exceptions *all = self->own;
	size_t len = raised ? raised->way.len : 0;

	if (!raised)
		return 0;
	while (len && raised->way.items[len - 1].frame != key_of(record, entry->frame))
		len--;
	if (!len)
		settle(all, raised, vec__last(&raised->way)->place, false);
	else if (!raised->superseded &&
		 has_escaped(entry, images__find(self->stream, record->who.image)))
		settle(all, raised, 0, true);
	else
		settle(all, raised, raised->way.items[len - 1].place, true);
	return backlog__release(&all->backlog);
}

static int push(struct sink *sink, const struct event *event)
{
	struct exceptions *all = container_of(sink, struct exceptions, sink);
	int err = give_up(all, event->kind == EVENT_END ? UINT64_MAX : 0);

	return err ?: backlog__push(&all->backlog, event);
}

static int flush(struct sink *sink, u64 now)
{
	struct exceptions *all = container_of(sink, struct exceptions, sink);

	return give_up(all, all->is_patient ? 0 : now - PATIENCE_NS)
		       ?: backlog__flush(&all->backlog, now);
}

/* Nothing may be held when the catalog rotates, or when someone asks for the results. */
static void let_all_go(struct source_state *self)
{
	give_up(self->own, UINT64_MAX);
}

static int requested(struct source_state *self, u64 now)
{
	return give_up(self->own, UINT64_MAX);
}

static void release(void *state)
{
	struct exceptions *all = state;
	struct held_event *held;

	TAILQ_FOREACH(held, &all->backlog.queue, link)
		if (held->awaited)
			settle(all, held->awaited, 0, false);
	backlog__free(&all->backlog);
	hashmap__drop(&all->by_origin);
	hashmap__drop(&all->by_last_frame);
}

static void add_probes(struct source_state *self, struct binary *binary, const struct plan *plan)
{
	if (!plan)
		return;
	value_plan__add_layout(self->programs, plan);
	binary__add_sites(binary, PROBES_EVENTS, programs__get(self->programs, on_traceback_entry),
			  plan, SITES_EXCEPTION, "exceptions");
	binary__add_sites(binary, PROBES_EVENTS, programs__get(self->programs, on_traceback_freed),
			  plan, SITES_TRACEBACK_END, "handlers of exceptions");
}

static bool choose(struct source_state *self, struct programs *programs)
{
	struct exceptions *all = self->own;

	if (!(self->opts->extra_events & EXTRA_EXCEPTION))
		return false;
	programs->uprobes = true;
	programs__expect(programs, TRAFFIC_BRISK);
	programs__pick(programs, on_traceback_entry);
	programs__pick(programs, on_traceback_freed);
	value_plan__add_readers(programs);
	all->sink = (struct sink){ push, .flush = flush };
	all->is_patient = self->opts->is_patient;
	backlog__init(&all->backlog, self->stream->sink);
	self->stream->sink = &all->sink;
	return true;
}

const struct source exceptions_source = {
	.choose = choose,
	.decode = { [RECORD_MESSAGE] = decode_message,
		    [RECORD_EXCEPTION] = decode_raise,
		    [RECORD_PASSING] = decode_passing,
		    [RECORD_TRACEBACK_FREED] = decode_freed },
	.add_probes = add_probes,
	.requested = requested,
	.keep = let_all_go,
	.own = { sizeof(struct exceptions), release },
	.thread = { sizeof(struct kept_values *), free_guard },
};
