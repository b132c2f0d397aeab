// SPDX-License-Identifier: MIT
#include "decode/initial_stacks.h"

#include "base/clock.h"
#include "decode/functions.h"
#include "proc/thread.h"
#include "python/live/frames.h"
#include "python/live/namesakes.h"
#include "shadow_state.h"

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
			functions__fetch(stream, remote, raw.items[i].code, raw.items[i].globals,
					 namesakes__self_type(remote, raw.items[i].address));

		vec__push(&frames, (struct frame){ function.ref,
						   known_function__line(&function, image,
									raw.items[i].offset) });
		free(function.line_table);
		if (!function.ref)
			return 0;
	}
	return catalog__add_stack(stream->catalog, frames.items, frames.len);
}

void initial_stacks__read(struct stream *stream, struct known_image *image,
			  initial_stack_list *stacks)
{
	scoped(remote__close) struct remote remote = remote__open(&image->python);
	scoped(vec__release) py_thread_list threads = {};

	if (image->number >= FIRST_ADOPTED_IMAGE)
		threads__list(&remote, &threads);
	vec__for_each(&threads, thread) {
		scoped(lull__leave) struct lull lull = { .pid = remote.pid, .tid = thread->tid };
		struct initial_stack found = { remote.pid, thread->tid, 0, clock__now() };

		/* One that runs will speak for itself, so do not wait for a turn on its CPU. */
		lull__lasted(&lull);
		if (lull.state == 'R' || !lull__begin(&lull))
			continue;
		found.stack = read_stack(stream, image, &remote, thread);
		if (found.stack && lull__lasted(&lull))
			vec__push(stacks, found);
	}
}
