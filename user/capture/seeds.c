// SPDX-License-Identifier: MIT
#include "capture/seeds.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "capture/functions.h"
#include "capture/samples.h"
#include "proc/thread.h"
#include "python/frames.h"

struct seed {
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

void seeds__gather(struct stream *stream, struct known_image *image)
{
	scoped(remote__close) struct remote remote = remote__open(&image->python);
	scoped(vec__release) py_thread_list threads = {};

	threads__list(&remote, &threads);
	vec__for_each(&threads, thread) {
		scoped(lull__leave) struct lull lull = { .pid = remote.pid, .tid = thread->tid };
		struct seed seed = { remote.pid, 0, clock__now(), 0 };

		/* One that runs will speak for itself, so do not wait for a turn on its CPU. */
		lull__lasted(&lull);
		if (lull.state == 'R' || !lull__begin(&lull))
			continue;
		seed.stack = read_stack(stream, image, &remote, thread);
		if (!seed.stack || !lull__lasted(&lull))
			continue;
		seeds__forget_thread(stream, thread->tid);
		hashmap__slot(&stream->seeds, thread->tid)->pointer = xmemdup(&seed, sizeof(seed));
		stream->seeds_waiting = true;
	}
}

static int push_context(struct stream *stream, u32 tid, const struct seed *seed)
{
	struct stack stack = catalog__stack(stream->catalog, seed->stack);
	int err = 0;

	for (u32 depth = 0; !err && depth < stack.len; depth++) {
		struct event event = { EVENT_CALL, seed->pid, tid, .ts = seed->read_ns };

		event.call = (struct call_event){ .strand = tid,
						  .depth = depth,
						  .function = stack.frames[depth].function,
						  .flags = CALL_CONTEXT };
		err = stream__push(stream, &event);
	}
	return err;
}

int seeds__push(struct stream *stream, u64 now)
{
	int err = 0;

	if (!stream->seeds_waiting)
		return 0;
	stream->seeds_waiting = false;
	hashmap__for_each(&stream->seeds, entry) {
		struct seed *seed = entry->pointer;

		if (seed->read_ns > now)
			stream->seeds_waiting = true;
		if (!seed->read_ns || seed->read_ns > now || err)
			continue;
		if (stream->opts->idle && !hashmap__find(&stream->idlers, entry->key))
			samples__begin_idle(stream, seed->pid, entry->key, seed->stack,
					    seed->read_ns);
		else if (stream->programs->config.exact)
			err = push_context(stream, entry->key, seed);
		seed->read_ns = 0;
	}
	return err;
}

bool seeds__repeats(struct stream *stream, const struct event *call)
{
	struct seed *seed = hashmap__get(&stream->seeds, call->tid);
	struct stack stack;

	if (!seed)
		return false;
	stack = catalog__stack(stream->catalog, seed->stack);
	if (!seed->read_ns && call->call.flags & CALL_CONTEXT && call->call.strand == call->tid &&
	    call->call.depth == seed->repeated && seed->repeated < stack.len &&
	    call->call.function == stack.frames[seed->repeated].function) {
		seed->repeated++;
		return true;
	}
	seeds__forget_thread(stream, call->tid);
	return false;
}

void seeds__forget_thread(struct stream *stream, u32 tid)
{
	free(hashmap__remove(&stream->seeds, tid));
}
