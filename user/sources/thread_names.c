// SPDX-License-Identifier: MIT
/*
 * The names of processes and of Python threads. Nothing announces them, so they are read from
 * outside: soon after a thread starts, and then ever more rarely.
 */
#include "base/alloc.h"
#include "base/clock.h"
#include "base/text.h"
#include "proc/proc.h"
#include "python/live/live.h"
#include "sources/source.h"

#define FIRST_INTERVAL_NS (5 * NS_PER_MS)
#define LAST_INTERVAL_NS  (60 * NS_PER_SEC)

/* Reading takes at most this part of the tracer's time, of which so much can be saved up. */
#define DUTY_DIVISOR 200
#define SAVED_NS     (4 * NS_PER_SEC)

struct rest {
	u64 due_ns, resting_ns;
};

struct image_names {
	u64 due_ns, interval_ns;
	struct hashmap pushed; /* tid, or 0 for the process -> its name */
};

static int look_soon(struct source_state *self, struct known_image *image)
{
	struct image_names *names = source__image(self, image->number);
	struct rest *rest = self->own;

	names->interval_ns = FIRST_INTERVAL_NS;
	names->due_ns = MIN(names->due_ns ?: UINT64_MAX, self->stream->now + FIRST_INTERVAL_NS);
	rest->due_ns = MIN(rest->due_ns, names->due_ns);
	return 0;
}

static int forget_name(struct source_state *self, const struct record *record)
{
	struct image_names *names = hashmap__get(&self->images, record->who.image);

	if (names)
		free(hashmap__remove(&names->pushed, record->who.tid));
	return 0;
}

static int push_if_new(struct source_state *self, struct known_image *image, u32 tid,
		       const char *name)
{
	struct image_names *names = source__image(self, image->number);
	struct hashmap_entry *known = hashmap__slot(&names->pushed, tid);
	struct event event = { EVENT_NAME, image->python.pid, tid ?: image->python.pid, .ts = 0 };

	if (known->pointer && !strcmp(known->pointer, name))
		return 0;
	free(known->pointer);
	known->pointer = xstrdup(name);
	event.name = (struct name_event){ tid ? NAME_THREAD : NAME_PROCESS, name };
	return stream__push(self->stream, &event);
}

static int push_names(struct source_state *self, struct known_image *image)
{
	scoped(thread_names__free) thread_name_list names = {};
	scoped(strbuf__free) struct strbuf raw = {}, name = {};
	int err = 0;

	if (!proc__read(image->python.pid, "comm", &raw) && raw.len) {
		text__put_bytes(&name, raw.data, raw.len - 1);
		err = push_if_new(self, image, 0, strbuf__str(&name));
	}
	py_process__thread_names(&image->python, &names);
	vec__for_each(&names, thread)
		err = err ?: push_if_new(self, image, thread->tid, thread->name);
	return err;
}

/* Pushes the names that are new or have changed, of the images whose turn it is. */
static int tend(struct source_state *self, u64 now)
{
	u64 started = clock__read(CLOCK_THREAD_CPUTIME_ID);
	struct rest *rest = self->own;
	int err = 0;

	if (now < MAX(rest->due_ns, rest->resting_ns))
		return 0;
	rest->due_ns = UINT64_MAX;
	hashmap__for_each(&self->images, entry) {
		struct known_image *image = images__find(self->stream, entry->key);
		struct image_names *names = entry->pointer;

		if (image->exited)
			continue;
		if (names->due_ns <= now && !err) {
			err = push_names(self, image);
			names->interval_ns = MIN(4 * names->interval_ns, LAST_INTERVAL_NS);
			names->due_ns = now + names->interval_ns;
		}
		rest->due_ns = MIN(rest->due_ns, names->due_ns);
	}
	rest->resting_ns = MAX(rest->resting_ns, now - MIN(now, SAVED_NS)) +
			   DUTY_DIVISOR * (clock__read(CLOCK_THREAD_CPUTIME_ID) - started);
	return err;
}

static void release_names(void *state)
{
	hashmap__free_all(&((struct image_names *)state)->pushed);
}

static bool choose(struct source_state *self, struct programs *programs)
{
	return !self->opts->no_thread_names;
}

const struct source thread_names_source = {
	.choose = choose,
	.found = look_soon,
	.thread_began = look_soon,
	.thread_ended = forget_name,
	.tend = tend,
	.own = { sizeof(struct rest) },
	.image = { sizeof(struct image_names), release_names },
};
