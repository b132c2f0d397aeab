// SPDX-License-Identifier: MIT
#include "sources/thread_names.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "base/text.h"
#include "proc/proc.h"
#include "python/live/live.h"

#define FIRST_INTERVAL_NS (5 * NS_PER_MS)
#define LAST_INTERVAL_NS  (60 * NS_PER_SEC)

/* Reading takes at most this part of the tracer's time, of which so much can be saved up. */
#define DUTY_DIVISOR 200
#define SAVED_NS     (4 * NS_PER_SEC)

void thread_names__look_soon(struct stream *stream, struct known_image *image)
{
	if (!image || !image->python.interpreter)
		return;
	image->names_interval_ns = FIRST_INTERVAL_NS;
	image->names_due_ns =
		MIN(image->names_due_ns ?: UINT64_MAX, stream->now + FIRST_INTERVAL_NS);
	stream->names_due_ns = MIN(stream->names_due_ns, image->names_due_ns);
}

static int push_if_new(struct stream *stream, struct known_image *image, u32 tid, const char *name)
{
	struct hashmap_entry *known = hashmap__slot(&image->names, tid);
	struct event event = { EVENT_NAME, image->python.pid, tid ?: image->python.pid, .ts = 0 };

	if (known->pointer && !strcmp(known->pointer, name))
		return 0;
	free(known->pointer);
	known->pointer = xstrdup(name);
	event.name = (struct name_event){ tid ? NAME_THREAD : NAME_PROCESS, name };
	return stream__push(stream, &event);
}

static int push_names(struct stream *stream, struct known_image *image)
{
	scoped(thread_names__free) thread_name_list names = {};
	scoped(strbuf__free) struct strbuf raw = {}, name = {};
	int err = 0;

	if (!proc__read(image->python.pid, "comm", &raw) && raw.len) {
		text__put_bytes(&name, raw.data, raw.len - 1);
		err = push_if_new(stream, image, 0, strbuf__str(&name));
	}
	py_process__thread_names(&image->python, &names);
	vec__for_each(&names, thread)
		err = err ?: push_if_new(stream, image, thread->tid, thread->name);
	return err;
}

int thread_names__push(struct stream *stream, u64 now)
{
	u64 started = clock__read(CLOCK_THREAD_CPUTIME_ID);
	int err = 0;

	if (now < MAX(stream->names_due_ns, stream->names_resting_ns))
		return 0;
	stream->names_due_ns = UINT64_MAX;
	hashmap__for_each(&stream->images, entry) {
		struct known_image *image = entry->pointer;

		if (!image->names_due_ns || image->exited)
			continue;
		if (image->names_due_ns <= now && !err) {
			err = push_names(stream, image);
			image->names_interval_ns =
				MIN(4 * image->names_interval_ns, LAST_INTERVAL_NS);
			image->names_due_ns = now + image->names_interval_ns;
		}
		stream->names_due_ns = MIN(stream->names_due_ns, image->names_due_ns);
	}
	stream->names_resting_ns = MAX(stream->names_resting_ns, now - MIN(now, SAVED_NS)) +
				   DUTY_DIVISOR * (clock__read(CLOCK_THREAD_CPUTIME_ID) - started);
	return err;
}
