// SPDX-License-Identifier: MIT
#include "sources/initial_stacks.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "decode/functions.h"
#include "proc/thread.h"
#include "python/live/frames.h"
#include "sources/samples.h"

struct initial_stack {
	u32 pid;
	stack_ref stack;
	u64 read_ns;  /* 0 once it has been pushed */
	u32 repeated; /* frames that the kernel has told since */
};

static stack_ref read_stack(struct stream *stream, struct known_image *image, struct remote *remote,
			    const struct py_thread *thread)
{
	scoped(vec__release) VEC(struct frame) frames = {};
	scoped(vec__release) raw_frame_list raw = {};

	remote__refresh(remote);
	if (!frames__walk(remote, thread->tstate, &raw) || raw.len > MAX_DEPTH)
		return 0;
	for (size_t i = raw.len; i--;) {
		struct known_function function =
			functions__fetch(stream, remote, raw.items[i].code, raw.items[i].globals);

		vec__push(&frames, (struct frame){ function.ref,
						   known_function__line(&function, image,
									raw.items[i].offset) });
		free(function.line_table);
		if (!function.ref)
			return 0;
	}
	return catalog__add_stack(stream->catalog, frames.items, frames.len);
}

void initial_stacks__gather(struct stream *stream, struct known_image *image)
{
	scoped(remote__close) struct remote remote = remote__open(&image->python);
	scoped(vec__release) py_thread_list threads = {};

	threads__list(&remote, &threads);
	vec__for_each(&threads, thread) {
		scoped(lull__leave) struct lull lull = { .pid = remote.pid, .tid = thread->tid };
		struct initial_stack initial_stack = { remote.pid, 0, clock__now(), 0 };

		/* One that runs will speak for itself, so do not wait for a turn on its CPU. */
		lull__lasted(&lull);
		if (lull.state == 'R' || !lull__begin(&lull))
			continue;
		initial_stack.stack = read_stack(stream, image, &remote, thread);
		if (!initial_stack.stack || !lull__lasted(&lull))
			continue;
		initial_stacks__forget_thread(stream, thread->tid);
		hashmap__slot(&stream->initial_stacks, thread->tid)->pointer =
			xmemdup(&initial_stack, sizeof(initial_stack));
		stream->initial_stacks_waiting = true;
	}
}

static int push_context(struct stream *stream, u32 tid, const struct initial_stack *initial_stack)
{
	struct stack stack = catalog__stack(stream->catalog, initial_stack->stack);
	int err = 0;

	for (u32 depth = 0; !err && depth < stack.len; depth++) {
		struct event event = { EVENT_CALL, initial_stack->pid, tid,
				       .ts = initial_stack->read_ns };

		event.call = (struct call_event){ .stack_id = tid,
						  .depth = depth,
						  .function = stack.frames[depth].function,
						  .flags = CALL_CONTEXT };
		err = stream__push(stream, &event);
	}
	return err;
}

int initial_stacks__push(struct stream *stream, u64 now)
{
	int err = 0;

	if (!stream->initial_stacks_waiting)
		return 0;
	stream->initial_stacks_waiting = false;
	hashmap__for_each(&stream->initial_stacks, entry) {
		struct initial_stack *initial_stack = entry->pointer;

		if (initial_stack->read_ns > now)
			stream->initial_stacks_waiting = true;
		if (!initial_stack->read_ns || initial_stack->read_ns > now || err)
			continue;
		if (stream->opts->idle && !hashmap__find(&stream->idlers, entry->key))
			samples__begin_idle(stream, initial_stack->pid, entry->key,
					    initial_stack->stack, initial_stack->read_ns);
		else if (stream->programs->config.exact)
			err = push_context(stream, entry->key, initial_stack);
		initial_stack->read_ns = 0;
	}
	return err;
}

bool initial_stacks__repeats(struct stream *stream, const struct event *call)
{
	struct initial_stack *initial_stack = hashmap__get(&stream->initial_stacks, call->tid);
	struct stack stack;

	if (!initial_stack)
		return false;
	stack = catalog__stack(stream->catalog, initial_stack->stack);
	if (!initial_stack->read_ns && call->call.flags & CALL_CONTEXT &&
	    call->call.stack_id == call->tid && call->call.depth == initial_stack->repeated &&
	    initial_stack->repeated < stack.len &&
	    call->call.function == stack.frames[initial_stack->repeated].function) {
		initial_stack->repeated++;
		return true;
	}
	initial_stacks__forget_thread(stream, call->tid);
	return false;
}

void initial_stacks__forget_thread(struct stream *stream, u32 tid)
{
	free(hashmap__remove(&stream->initial_stacks, tid));
}
