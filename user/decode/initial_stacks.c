// SPDX-License-Identifier: MIT
#include "decode/initial_stacks.h"

#include <sys/stat.h>

#include "base/clock.h"
#include "decode/functions.h"
#include "proc/thread.h"
#include "python/live/asyncio.h"
#include "shadow_state.h"

static stack_ref read_stack(struct stream *stream, struct known_image *image, struct remote *remote,
			    const struct py_thread *thread, u64 *coroutine)
{
	scoped(vec__release) VEC(struct frame) frames = {};
	scoped(vec__release) raw_frame_list raw = {};
	const struct raw_frame *outermost;

	remote__refresh(remote);
	if (!frames__walk(remote, thread->tstate, &raw) || raw.len > MAX_DEPTH)
		return 0;
	outermost = asyncio__outermost_coroutine(remote, &raw);
	*coroutine = outermost ? outermost->address : 0;
	for (size_t i = raw.len; i--;) {
		vec__push(&frames, functions__fetch_frame(stream, image, remote, &raw.items[i]));
		if (!vec__last(&frames)->function)
			return 0;
	}
	return catalog__add_stack(stream->catalog, frames.items, frames.len);
}

static struct initial_stack read_thread(struct stream *stream, struct known_image *image,
					struct remote *remote, const struct py_thread *thread,
					bool even_if_running)
{
	scoped(lull__leave) struct lull lull = { .pid = remote->pid, .tid = thread->tid };
	struct initial_stack found = { remote->pid, thread->tid, .call.number = -1 };

	/* Do not wait for a turn on the CPU of one that runs. */
	lull__lasted(&lull);
	found.asleep = lull.state != 'R' && lull__begin(&lull) && lull.state != 'R';
	found.state = lull.state;
	if (!found.asleep && !even_if_running)
		return found;
	if (found.asleep && blocked_call__read(found.pid, found.tid, &found.call))
		found.awaits_gil = py_thread__is_gil(remote, thread, found.call.arguments[0]);
	found.stack = read_stack(stream, image, remote, thread, &found.coroutine);
	found.read_ns = clock__now();
	found.asleep = found.asleep && lull__lasted(&lull);
	return found;
}

static void read_threads(struct stream *stream, struct known_image *image, bool even_if_running,
			 initial_stack_list *stacks)
{
	scoped(remote__close) struct remote remote = remote__open(&image->python);
	scoped(vec__release) py_thread_list threads = {};

	threads__list(&remote, &threads);
	vec__for_each(&threads, thread) {
		struct initial_stack found =
			read_thread(stream, image, &remote, thread, even_if_running);

		if (found.stack && (found.asleep || even_if_running))
			vec__push(stacks, found);
	}
}

void initial_stacks__read(struct stream *stream, struct known_image *image,
			  initial_stack_list *stacks)
{
	if (image->found_ns)
		read_threads(stream, image, false, stacks);
}

void initial_stacks__read_unprobed(struct stream *stream, struct known_image *image,
				   initial_stack_list *stacks)
{
	if (image->found_ns)
		read_threads(stream, image, true, stacks);
}

struct moved {
	bool (*has_moved)(const struct thread *thread);
	struct hashmap tids;
};

static bool note_if_moved(void *context, const void *key, const void *value)
{
	const struct thread *thread = value;
	struct moved *moved = context;

	if (!moved->has_moved || moved->has_moved(thread))
		hashmap__slot(&moved->tids, thread->who.tid);
	return false;
}

int initial_stacks__drop_moved(initial_stack_list *stacks, const struct bpf_map *threads,
			       bool (*has_moved)(const struct thread *thread))
{
	struct moved moved = { .has_moved = has_moved };
	int err = stacks->len ? bpf_map__visit(threads, note_if_moved, &moved) : 0;
	size_t kept = 0;

	vec__for_each(stacks, found)
		if (!err && !hashmap__find(&moved.tids, found->tid))
			stacks->items[kept++] = *found;
	stacks->len = kept;
	hashmap__drop(&moved.tids);
	return err;
}

void initial_stacks__read_again(struct stream *stream, struct known_image *image,
				initial_stack_list *stacks)
{
	if (image->python.interpreter && !image->exited)
		read_threads(stream, image, false, stacks);
}

enum off_cpu initial_stack__reason(const struct initial_stack *found, const struct config *config)
{
	u64 number = found->call.number, argument;
	struct syscall_traits traits;
	u32 type;

	if (found->state != 'S' && found->state != 'D')
		return OFF_OTHER;
	if (number >= NR_SYSCALLS)
		return found->state == 'D' ? OFF_FAULT : OFF_OTHER;
	traits = config->syscall[number];
	argument = found->call.arguments[traits.argument];
	type = traits.class == SYSCALL_FILE ? descriptor__type(found->pid, argument) : 0;
	if (S_ISREG(type) || S_ISDIR(type) || S_ISBLK(type))
		return OFF_DISK;
	if (traits.class == SYSCALL_FUTEX && found->awaits_gil)
		return OFF_GIL;
	return off_cpu__in_syscall(traits.class, argument, found->state == 'D');
}
