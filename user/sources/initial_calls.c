// SPDX-License-Identifier: MIT
/*
 * Adds the calls that were under way at attach to the trees in the BPF maps. The kernel knows a
 * thread's frames from its first probe on. Until then they cannot have changed, so they are read
 * from outside and given that time.
 */
#include "decode/initial_stacks.h"
#include "kernel/maps.h"
#include "records/calls.h"
#include "sources/source.h"

struct initial_call {
	struct initial_stack initial; /* with no stack once the thread has hit a probe */
	bool probed;
	u32 image;
	bool has_switched; /* so that the kernel knows its time off the CPU: */
	u64 off_cpu_ns;
	struct node_stats given;
};

static int find(struct source_state *self, struct known_image *image)
{
	scoped(vec__release) initial_stack_list stacks = {};

	initial_stacks__read_unprobed(self->stream, image, &stacks);
	vec__for_each(&stacks, found) {
		struct initial_call *call = source__thread(self, found->tid);

		if (!call->probed)
			*call = (struct initial_call){ *found, .image = image->number };
	}
	return 0;
}

static void add_to_stack(struct source_state *self, const struct known_image *image,
			 const struct initial_stack *initial, const struct node_stats *stats)
{
	struct profile *pending = self->stream->pending;
	struct stack stack = catalog__stack(pending->catalog, initial->stack);
	struct profile_root *root =
		profile__root(pending, initial->pid, self->opts->per_thread ? initial->tid : 0);
	node_ref ref = root->node;

	root->label = catalog__add_string(pending->catalog, image->command);
	for (size_t i = 0; i < stack.len; i++) {
		ref = profile__child(pending, ref, stack.frames[i].function, 0);
		profile__add(pending, ref, stats, NULL);
	}
}

/* Gives the frames their time up to `now`, or to a gap, in which they may have ended. */
static void give(struct source_state *self, struct initial_call *call, u64 now)
{
	const struct known_image *image = images__find(self->stream, call->image);
	struct node_stats more = {};
	u64 elapsed, off_cpu;

	if (!call->initial.stack || !image)
		return;
	now = MIN(now, image->gap_start_ns ?: UINT64_MAX);
	elapsed = now - MIN(image->found_ns, now);
	off_cpu = call->has_switched ? call->off_cpu_ns : call->initial.asleep ? elapsed : 0;
	if (elapsed > call->given.total_ns && elapsed >= self->programs->config.min_duration_ns) {
		more.total_ns = elapsed - call->given.total_ns;
		more.off_cpu_ns =
			MIN(off_cpu - MIN(call->given.off_cpu_ns, off_cpu), more.total_ns);
		node_stats__add(&call->given, &more);
		add_to_stack(self, image, &call->initial, &more);
	}
	if (image->gap_start_ns)
		call->initial.stack = 0;
}

static int decode_first_probe(struct source_state *self, const struct record *record, size_t size)
{
	struct initial_call *call = source__thread(self, record->who.tid);

	call->has_switched = true;
	call->off_cpu_ns = ((const struct first_probe_record *)record)->off_cpu_ns;
	if (call->initial.read_ns < record->ts)
		give(self, call, record->ts);
	*call = (struct initial_call){ .probed = true };
	return 0;
}

static int end_thread(struct source_state *self, const struct record *record)
{
	struct initial_call *call = hashmap__get(&self->threads, record->who.tid);

	if (call)
		give(self, call, record->ts);
	return 0;
}

static bool read_thread(void *context, const void *key, const void *value)
{
	const struct thread *thread = value;
	struct source_state *self = context;
	struct initial_call *call = hashmap__get(&self->threads, thread->who.tid);

	if (call) {
		call->has_switched = true;
		call->off_cpu_ns = thread__off_cpu_ns(thread, *(u64 *)self->own);
	}
	return false;
}

static bool is_any_unprobed(const struct source_state *self)
{
	hashmap__for_each(&self->threads, entry)
		if (((const struct initial_call *)entry->pointer)->initial.stack)
			return true;
	return false;
}

static int gather(struct source_state *self, u64 now)
{
	int err;

	if (!is_any_unprobed(self))
		return 0;
	*(u64 *)self->own = now;
	err = bpf_map__visit(self->programs->bpf->maps.threads, read_thread, self);
	hashmap__for_each(&self->threads, entry) {
		struct initial_call *call = entry->pointer;

		/* Only then would a probe that came before the reading be known of. */
		if (call->initial.read_ns < now)
			give(self, call, now);
	}
	return err;
}

static void keep(struct source_state *self)
{
	hashmap__for_each(&self->threads, entry)
		catalog__keep_stack(self->stream->catalog,
				    ((struct initial_call *)entry->pointer)->initial.stack);
}

static bool choose(struct source_state *self, struct programs *programs)
{
	if (!capture_opts__aggregates(self->opts) || self->opts->target.command)
		return false;
	programs->config.finds_sleepers = true;
	return true;
}

const struct source initial_calls_source = {
	.choose = choose,
	.decode = { [RECORD_FIRST_PROBE] = decode_first_probe },
	.found = find,
	.thread_ended = end_thread,
	.sweep = gather,
	.finish = gather,
	.keep = keep,
	.own = { sizeof(u64) }, /* the time of the reading */
	.thread = { sizeof(struct initial_call) },
};
