// SPDX-License-Identifier: MIT
/* Samples: one for each tick that finds a thread running, and with --idle its time off the CPU. */
#include "base/clock.h"
#include "decode/functions.h"
#include "decode/initial_stacks.h"
#include "decode/stacks.h"
#include "proc/thread.h"
#include "python/live/frames.h"
#include "python/live/threads.h"
#include "records/sched.h"
#include "sources/source.h"

/* A long sleep is pushed in parts, so that it shows while it lasts. */
#define IDLE_PART_NS (500 * NS_PER_MS)

/* A wait that came without a stack gets one from outside once it has lasted so long. */
#define LONG_WAIT_NS (100 * NS_PER_MS)

struct idler {
	struct who who;
	stack_ref stack;
	u64 since; /* 0 while it runs */
	u8 reason;
	bool owed;	/* the kernel will sample this wait with others, after its end */
	bool read;	/* its stack all the same */
	u64 prepaid_ns; /* of such waits, which has been pushed already */
};

static int decode(struct source_state *self, const struct record *record, size_t size)
{
	struct idler *idler = hashmap__get(&self->threads, record->who.tid);
	struct event event = event_for(EVENT_SAMPLE, record);

	if (idler)
		idler->since = 0;
	event.stack = stacks__take(self->stream, record);
	event.sample.weight_ns = ((const struct sample_record *)record)->weight_ns;
	event.sample.collecting = record->detail;
	return stream__push(self->stream, &event);
}

static int decode_idle(struct source_state *self, const struct record *record, size_t size)
{
	struct idler *idler = source__thread(self, record->who.tid);
	bool owed = self->opts->sparing && record->stack == STACK_NONE;

	*idler = (struct idler){ record->who, owed ? 0 : stacks__take(self->stream, record),
				 record->ts,  record->detail,
				 owed,	      .prepaid_ns = idler->prepaid_ns };
	return 0;
}

static int push_idle(struct source_state *self, struct idler *idler, u64 now)
{
	struct event event = { EVENT_SAMPLE, idler->who.pid, idler->who.tid, idler->stack,
			       .ts = now };

	if (!idler->since || now <= idler->since || (idler->owed && !idler->stack))
		return 0;
	event.sample = (struct sample_event){ now - idler->since, true, .reason = idler->reason };
	idler->prepaid_ns += idler->owed ? now - idler->since : 0;
	idler->since = now;
	return stream__push(self->stream, &event);
}

static int decode_idle_over(struct source_state *self, const struct record *record, size_t size)
{
	struct idler *idler = hashmap__get(&self->threads, record->who.tid);
	int err = idler ? push_idle(self, idler, record->ts) : 0;

	if (idler)
		idler->since = idler->stack = 0;
	return err;
}

static int decode_owed(struct source_state *self, const struct record *record, size_t size)
{
	const struct sched_record *owed = (const void *)record;
	struct idler *idler = source__thread(self, record->who.tid);
	u64 paid_ns = MIN(idler->prepaid_ns, owed->duration_ns);
	struct event event = event_for(EVENT_SAMPLE, record);

	idler->prepaid_ns -= paid_ns;
	event.stack = stacks__take(self->stream, record);
	event.sample =
		(struct sample_event){ owed->duration_ns - paid_ns, true, .reason = owed->reason };
	return event.sample.weight_ns ? stream__push(self->stream, &event) : 0;
}

/* 0 unless the thread slept all the while. */
static stack_ref read_sleeper(struct stream *stream, const struct known_image *image, u32 tid)
{
	scoped(lull__leave) struct lull lull = { .pid = image->python.pid, .tid = tid };
	scoped(remote__close) struct remote remote = remote__open(&image->python);
	scoped(vec__release) VEC(struct frame) frames = {};
	scoped(vec__release) py_thread_list threads = {};
	scoped(vec__release) raw_frame_list raw = {};

	/* Do not wait for a turn on the CPU of one that is ready. */
	lull__lasted(&lull);
	if (lull.state == 'R' || !lull__begin(&lull))
		return 0;
	threads__list(&remote, &threads);
	vec__for_each(&threads, thread)
		if (thread->tid == tid && !raw.len && !frames__walk(&remote, thread->tstate, &raw))
			return 0;
	for (size_t i = raw.len; i--;)
		vec__push(&frames, functions__fetch_frame(stream, image, &remote, &raw.items[i]));
	return lull__lasted(&lull) ? catalog__add_stack(stream->catalog, frames.items, frames.len)
				   : 0;
}

static void read_if_long(struct source_state *self, struct idler *idler, u64 now)
{
	struct known_image *image;

	if (!idler->owed || idler->read || !idler->since || now < idler->since + LONG_WAIT_NS)
		return;
	image = images__find(self->stream, idler->who.image);
	idler->read = true;
	if (image && image->python.interpreter)
		idler->stack = read_sleeper(self->stream, image, idler->who.tid);
}

static int push_idlers(struct source_state *self, u64 now)
{
	int err = 0;

	hashmap__for_each(&self->threads, entry) {
		read_if_long(self, entry->pointer, now);
		err = err ?: push_idle(self, entry->pointer, now);
	}
	return err;
}

static int tend(struct source_state *self, u64 now)
{
	u64 *due_ns = self->own;

	if (now < *due_ns)
		return 0;
	*due_ns = now + IDLE_PART_NS;
	return push_idlers(self, now);
}

static int find_idlers(struct source_state *self, struct known_image *image)
{
	scoped(vec__release) initial_stack_list stacks = {};

	if (self->opts->idle)
		initial_stacks__read(self->stream, image, &stacks);
	vec__for_each(&stacks, found)
		if (!hashmap__find(&self->threads, found->tid))
			*(struct idler *)source__thread(self, found->tid) = (struct idler){
				{ found->pid, found->tid, image->number },
				found->stack,
				found->read_ns,
				.reason = initial_stack__reason(found, &self->programs->config)
			};
	return 0;
}

static void keep(struct source_state *self)
{
	hashmap__for_each(&self->threads, entry)
		catalog__keep_stack(self->stream->catalog, ((struct idler *)entry->pointer)->stack);
}

static void overhead(struct source_state *self, double *percent)
{
	const struct tracer_bpf *bpf = self->programs->bpf;

	if (bpf->bss->samples_taken)
		*percent += 100.0 * (double)bpf->bss->sampling_ns /
			    (double)bpf->bss->samples_taken * self->opts->sample_hz / NS_PER_SEC;
}

static bool choose(struct source_state *self, struct programs *programs)
{
	if (self->opts->call_mode != CALLS_SAMPLED)
		return false;
	programs->config.samples = true;
	programs->config.idle = self->opts->idle;
	programs->config.finds_sleepers = self->opts->idle && !self->opts->target.command;
	programs->switch_stacks |= self->opts->idle;
	programs->tick_hz = self->opts->sample_hz;
	if (self->opts->idle && self->opts->sparing)
		programs__pick(programs, on_wait_return);
	return true;
}

const struct source samples_source = {
	.choose = choose,
	.decode = { [RECORD_SAMPLE] = decode,
		    [RECORD_IDLE] = decode_idle,
		    [RECORD_IDLE_OVER] = decode_idle_over,
		    [RECORD_IDLE_OWED] = decode_owed },
	.found = find_idlers,
	.lost = source__forget_lost,
	.tend = tend,
	.requested = push_idlers,
	.finish = push_idlers,
	.keep = keep,
	.overhead = overhead,
	.own = { sizeof(u64) },
	.thread = { sizeof(struct idler) },
};

static bool choose_fallback(struct source_state *self, struct programs *programs)
{
	return self->opts->call_mode == CALLS_EXACT;
}

/* In a capture of exact calls, the samples of the processes that attach/fallback.h is about. */
const struct source fallback_samples_source = {
	.choose = choose_fallback,
	.decode = { [RECORD_SAMPLE] = decode },
};
