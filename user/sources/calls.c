// SPDX-License-Identifier: MIT
/* Calls and returns, one event each. */
#include "decode/images.h"
#include "decode/initial_stacks.h"
#include "kernel/maps.h"
#include "shadow_state.h"
#include "sources/patterns.h"
#include "sources/values/pending.h"
#include "sources/values/plan.h"

_Static_assert(SAME(FRAME_RESUMED, CALL_RESUME) && SAME(FRAME_CONTEXT, CALL_CONTEXT) &&
		       SAME(FRAME_INHERITED, CALL_INHERITED),
	       "a record's flags are an event's");
_Static_assert(SAME(END_RETURN, HOW_RETURN) && SAME(END_YIELD, HOW_YIELD) &&
		       SAME(END_EXCEPTION, HOW_EXCEPTION) && SAME(END_UNKNOWN, HOW_UNKNOWN),
	       "a record's ends are an event's");

/* The frames that a thread was found with, until the kernel has said something new. */
struct found_thread {
	stack_ref stack;
	u32 repeated; /* frames that the kernel has emitted since */
};

static int push_context(struct stream *stream, const struct initial_stack *initial, u64 ts)
{
	struct stack stack = catalog__stack(stream->catalog, initial->stack);
	u8 flags = CALL_CONTEXT | (initial->asleep ? 0 : CALL_BUSY);
	int err = 0;

	for (u32 depth = 0; !err && depth < stack.len; depth++) {
		struct event event = { EVENT_CALL, initial->pid, initial->tid, .ts = ts };

		event.call = (struct call_event){ initial->tid, depth, stack.frames[depth].function,
						  .flags = flags };
		err = stream__push(stream, &event);
	}
	return err;
}

static bool is_probed(const struct thread *thread)
{
	return ((const struct shadow *)thread)->probed;
}

static int find_threads(struct source_state *self, struct known_image *image)
{
	scoped(vec__release) initial_stack_list stacks = {};
	int err;

	initial_stacks__read_unprobed(self->stream, image, &stacks);
	err = initial_stacks__drop_moved(&stacks, self->programs->bpf->maps.threads, is_probed);
	vec__for_each(&stacks, found) {
		*(struct found_thread *)source__thread(self, found->tid) =
			(struct found_thread){ found->stack, 0 };
		err = err ?: push_context(self->stream, found, image->found_ns);
	}
	return err;
}

/* True for a context frame that was pushed from an initial stack already. */
static bool is_repeated(struct source_state *self, const struct event *call)
{
	struct found_thread *thread = hashmap__get(&self->threads, call->tid);
	struct stack stack;

	if (!thread)
		return false;
	stack = catalog__stack(self->stream->catalog, thread->stack);
	if (call->call.flags & CALL_CONTEXT && call->call.stack_id == call->tid &&
	    call->call.depth == thread->repeated && thread->repeated < stack.len &&
	    call->call.function == stack.frames[thread->repeated].function) {
		thread->repeated++;
		return true;
	}
	source__forget_thread(self, call->tid);
	return false;
}

static function_ref function_of(struct source_state *self, const struct call_record *call)
{
	return image__function_ref(self->stream, images__find(self->stream, call->head.who.image),
				   call->function);
}

static int decode_call(struct source_state *self, const struct record *record, size_t size)
{
	const struct call_record *call = (const void *)record;
	struct event event = event_for(EVENT_CALL, record);

	event.call.stack_id = call->call_stack;
	event.call.depth = record->detail;
	event.call.function = function_of(self, call);
	event.call.flags = call->flags;
	if (size >= sizeof(*call))
		event.call.duration_ns = call->held_ns;
	if (is_repeated(self, &event))
		return 0;
	if (self->programs->config.values)
		pending_values__give(self->own, self, event.call.function, &event);
	return stream__push(self->stream, &event);
}

static int decode_return(struct source_state *self, const struct record *record, size_t size)
{
	const struct call_record *call = (const void *)record;
	struct event event = event_for(EVENT_RETURN, record);

	event.call.stack_id = call->call_stack;
	event.call.depth = record->detail;
	event.call.how = call->flags;
	if (size >= sizeof(struct resumed_record)) {
		const struct call_times *times = &((const struct resumed_record *)record)->times;

		event.call.suspended_ns = times->suspended_ns;
		event.call.whole_ns = times->whole_ns;
	}
	if (self->programs->config.reads_at_return)
		pending_values__give(self->own, self, function_of(self, call), &event);
	return stream__push(self->stream, &event);
}

static int decode_values(struct source_state *self, const struct record *record, size_t size)
{
	pending_values__add(self->own, (const void *)record, size);
	return 0;
}

struct unemitted {
	struct source_state *self;
	u64 now;
	int err;
};

static bool push_unemitted(void *context, const void *key, const void *value)
{
	const struct shadow *shadow = value;
	const struct thread *thread = &shadow->thread;
	const struct call_stack *call_stack = &shadow->call_stack;
	struct unemitted *job = context;
	int spilled = bpf_map__fd(job->self->programs->bpf->maps.spilled);

	if (call_stack->gaps != thread->image.gaps)
		return false;
	for (u32 depth = call_stack->emitted; !job->err && depth < call_stack->depth; depth++) {
		struct spill_key where = { thread->who.image, call_stack->id, depth };
		struct shadow_frame frame = shadow->window[depth % SHADOW_WINDOW];
		struct call_record record;

		if (depth < call_stack->spilled && bpf_map_lookup_elem(spilled, &where, &frame))
			break;
		record = (struct call_record){
			{ job->now, thread->who, RECORD_CALL, .detail = depth },
			call_stack->id,
			frame.key.function,
			frame.flags,
			job->now - MIN(frame.start_ns, job->now),
		};
		job->err = decode_call(job->self, &record.head, sizeof(record));
	}
	return false;
}

/* Also pushes the running calls that the kernel was still holding back. */
static int finish(struct source_state *self, u64 now)
{
	struct unemitted job = { self, MAX(now, self->stream->now), 0 };

	return bpf_map__visit(self->programs->bpf->maps.threads, push_unemitted, &job) ?: job.err;
}

static void keep(struct source_state *self)
{
	picker__free(&((struct pending_values *)self->own)->picker);
	hashmap__for_each(&self->threads, entry)
		catalog__keep_stack(self->stream->catalog,
				    ((struct found_thread *)entry->pointer)->stack);
}

static void configure_filter(struct programs *programs, const struct filter *filter)
{
	struct config *config = &programs->config;

	/* Levels can be counted only by one who knows which frames are hidden. */
	if (patterns__install(programs, filter) && filter->libcalls != LIBCALLS_NONE)
		config->max_depth = MIN(filter->max_depth, MAX_DEPTH);
	value_plan__install(programs, filter);
	config->filtered = config->has_patterns || config->max_depth || config->min_duration_ns;
}

static bool choose(struct source_state *self, struct programs *programs)
{
	if (self->opts->call_mode != CALLS_EXACT || self->opts->aggregate)
		return false;
	programs->config.exact = programs->config.emits_calls = true;
	programs__expect(programs, TRAFFIC_HEAVY);
	if (self->opts->filter)
		configure_filter(programs, self->opts->filter);
	return true;
}

const struct source calls_source = {
	.choose = choose,
	.decode = { [RECORD_CALL] = decode_call,
		    [RECORD_RETURN] = decode_return,
		    [RECORD_VALUES] = decode_values },
	.found = find_threads,
	.finish = finish,
	.keep = keep,
	.own = { sizeof(struct pending_values), pending_values__free },
	.thread = { sizeof(struct found_thread) },
};
