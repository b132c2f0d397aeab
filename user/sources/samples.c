// SPDX-License-Identifier: MIT
/* Samples: one for each tick that finds a thread running, and with --idle its time off the CPU. */
#include "base/clock.h"
#include "decode/initial_stacks.h"
#include "decode/stacks.h"
#include "records/sched.h"
#include "sources/source.h"

/* A long sleep is pushed in parts, so that it shows while it lasts. */
#define IDLE_PART_NS (500 * NS_PER_MS)

struct idler {
	u32 pid, tid;
	stack_ref stack;
	u64 since;
};

static int decode(struct source_state *self, const struct record *record, size_t size)
{
	struct event event = event_for(EVENT_SAMPLE, record);

	source__forget_thread(self, record->who.tid);
	event.stack = stacks__take(self->stream, record);
	event.sample.weight_ns = ((const struct sample_record *)record)->weight_ns;
	return stream__push(self->stream, &event);
}

static int decode_idle(struct source_state *self, const struct record *record, size_t size)
{
	*(struct idler *)source__thread(self, record->who.tid) =
		(struct idler){ record->who.pid, record->who.tid,
				stacks__take(self->stream, record), record->ts };
	return 0;
}

static int push_idle(struct source_state *self, struct idler *idler, u64 now)
{
	struct event event = { EVENT_SAMPLE, idler->pid, idler->tid, idler->stack, .ts = now };

	if (now <= idler->since)
		return 0;
	event.sample = (struct sample_event){ now - idler->since, true };
	idler->since = now;
	return stream__push(self->stream, &event);
}

static int decode_idle_over(struct source_state *self, const struct record *record, size_t size)
{
	cleanup(free) struct idler *idler = hashmap__remove(&self->threads, record->who.tid);

	return idler ? push_idle(self, idler, record->ts) : 0;
}

static int push_idlers(struct source_state *self, u64 now)
{
	hashmap__for_each(&self->threads, entry) {
		int err = push_idle(self, entry->pointer, now);

		if (err)
			return err;
	}
	return 0;
}

static int tend(struct source_state *self, u64 now)
{
	u64 *due_ns = self->own;

	if (now < *due_ns)
		return 0;
	*due_ns = now + IDLE_PART_NS;
	return push_idlers(self, now);
}

static int find_idlers(struct source_state *self, struct known_image *image,
		       const struct known_image *parent)
{
	scoped(vec__release) initial_stack_list stacks = {};

	if (self->opts->idle)
		initial_stacks__read(self->stream, image, &stacks);
	vec__for_each(&stacks, found)
		if (!hashmap__find(&self->threads, found->tid))
			*(struct idler *)source__thread(self, found->tid) =
				(struct idler){ found->pid, found->tid, found->stack,
						found->read_ns };
	return 0;
}

static int keep(struct source_state *self)
{
	hashmap__for_each(&self->threads, entry)
		catalog__keep_stack(self->stream->catalog, ((struct idler *)entry->pointer)->stack);
	return 0;
}

static int overhead(struct source_state *self, double *percent)
{
	const struct tracer_bpf *bpf = self->programs->bpf;

	if (bpf->bss->samples_taken)
		*percent += 100.0 * (double)bpf->bss->sampling_ns /
			    (double)bpf->bss->samples_taken * self->opts->sample_hz / NS_PER_SEC;
	return 0;
}

static bool choose(struct source_state *self, const struct capture_opts *opts,
		   struct programs *programs)
{
	if (opts->call_mode != CALLS_SAMPLED)
		return false;
	programs->config.samples = true;
	programs->config.idle = opts->idle;
	programs->config.finds_sleepers = opts->idle && !opts->target.command;
	programs->switch_stacks |= opts->idle;
	programs->tick_hz = opts->sample_hz;
	return true;
}

const struct source samples_source = {
	.choose = choose,
	.decode = { [RECORD_SAMPLE] = decode,
		    [RECORD_IDLE] = decode_idle,
		    [RECORD_IDLE_OVER] = decode_idle_over },
	.found = find_idlers,
	.lost = source__forget_lost,
	.tend = tend,
	.finish = push_idlers,
	.keep = keep,
	.overhead = overhead,
	.own = { sizeof(u64) },
	.thread = { sizeof(struct idler) },
};
