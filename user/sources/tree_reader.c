// SPDX-License-Identifier: MIT
/*
 * Brings the call trees in the BPF maps into a profile. The maps only ever count up, so the tree
 * reader remembers what it has taken of each node, and takes the difference.
 */
#include "base/alloc.h"
#include "kernel/maps.h"
#include "shadow_state.h"
#include "sources/source.h"

struct taken_evidence {
	struct evidence read, given;
};

struct taken {
	struct node_key key;
	node_ref ref;		   /* in the stream's `pending`, or 0 */
	struct node_stats ended;   /* as last read from the map */
	struct node_stats running; /* as last read from the shadow stacks */
	struct node_stats given;
	struct taken_evidence *evidence; /* one of each kind; NULL while there is none */
	struct latency *latency;	 /* as last read */
	bool dead;			 /* no call can come to it again */
};

struct tree_reader {
	struct stream *stream;
	u64 min_duration_ns;
	struct hashmap nodes;	/* id -> struct taken */
	struct hashmap off_cpu; /* image and call stack -> its thread's time off the CPU */
	VEC(struct taken *) path;
	u64 now;
};

static void taken__free(struct taken *taken)
{
	free(taken->latency);
	free(taken->evidence);
	free(taken);
}

static void release(void *state)
{
	struct tree_reader *reader = state;

	hashmap__free_with(&reader->nodes, taken__free);
	vec__free(&reader->path);
}

static bool is_outermost(const struct taken *taken)
{
	return !taken->key.parent || taken->key.parent & THREAD_ROOT;
}

/* 0 while its name, or one of its callers, has not come through yet. */
static node_ref place(struct tree_reader *reader, struct taken *taken)
{
	struct known_image *image = images__find(reader->stream, taken->key.image);
	node_ref ref = 0;

	for (reader->path.len = 0; !ref; taken = hashmap__get(&reader->nodes, taken->key.parent)) {
		if (!taken || !image ||
		    (taken->key.function &&
		     !image__function_ref(reader->stream, image, taken->key.function)))
			return 0;
		ref = taken->ref;
		if (!ref)
			vec__push(&reader->path, taken);
		if (!ref && is_outermost(taken)) {
			struct profile_root *root =
				profile__root(reader->stream->pending, image->python.pid,
					      taken->key.parent & ~THREAD_ROOT);

			root->label = catalog__add_string(reader->stream->catalog, image->command);
			ref = root->node;
		}
	}
	while (reader->path.len) {
		taken = reader->path.items[--reader->path.len];
		ref = taken->ref = profile__child(
			reader->stream->pending, ref,
			image__function_ref(reader->stream, image, taken->key.function), 0);
	}
	return ref;
}

static bool learn_node(void *context, const void *key, const void *value)
{
	const struct tree_node *node = value;
	struct tree_reader *reader = context;
	struct hashmap_entry *entry = node->id ? hashmap__slot(&reader->nodes, node->id) : NULL;

	if (entry && !entry->pointer) {
		entry->pointer = xnew(struct taken);
		((struct taken *)entry->pointer)->key = *(const struct node_key *)key;
	}
	return false;
}

/* Its image is gone, or its function is, or that of a node above it. */
static bool is_dead(struct tree_reader *reader, const struct taken *taken)
{
	const struct known_image *image = images__find(reader->stream, taken->key.image);

	if (!image || image->gone_ns)
		return image;
	for (; taken; taken = hashmap__get(&reader->nodes, taken->key.parent)) {
		const struct known_function *function = image__function(image, taken->key.function);

		if (taken->dead || (function && function->age >= AGE_DEAD))
			return true;
		if (!reader->stream->ageing)
			break;
	}
	return false;
}

static void read_evidence(struct taken *taken, const struct tree_node *node)
{
	static const struct evidence none[NR_EVIDENCE_KINDS];

	if (!taken->evidence && memcmp(node->evidence, none, sizeof(none)) != 0)
		taken->evidence = xcalloc(NR_EVIDENCE_KINDS, sizeof(*taken->evidence));
	for (int kind = 0; taken->evidence && kind < NR_EVIDENCE_KINDS; kind++)
		taken->evidence[kind].read = node->evidence[kind];
}

static bool read_node(void *context, const void *key, const void *value)
{
	const struct tree_node *node = value;
	struct tree_reader *reader = context;
	struct taken *taken = hashmap__get(&reader->nodes, node->id);

	if (!taken)
		return false;
	taken->dead = is_dead(reader, taken);
	read_evidence(taken, node);
	if (node->total_ns != taken->ended.total_ns && place(reader, taken)) {
		taken->ended = (struct node_stats){ .calls = node->calls,
						    .resumes = node->resumes,
						    .total_ns = node->total_ns,
						    .off_cpu_ns = node->off_cpu_ns,
						    .suspended_ns = node->suspended_ns,
						    .min_ns = node->min_ns,
						    .max_ns = node->max_ns };
	}
	return taken->dead;
}

/* A node's extremes are of all time; those of its new calls are bounded by their buckets. */
static void take_bucket(struct tree_reader *reader, struct taken *taken, u32 bucket, u32 count)
{
	u32 grown = count - (u32)latency__in_bucket(taken->latency, bucket);
	u64 low = latency__floor(bucket, LATENCY_BITS);
	u64 high = latency__floor(bucket + 1, LATENCY_BITS) - 1;
	struct node_stats extremes = { .min_ns = MIN(MAX(taken->ended.min_ns, low), high),
				       .max_ns = MAX(MIN(taken->ended.max_ns, high), low) };

	if (!grown || !place(reader, taken))
		return;
	latency__add_to_bucket(&taken->latency, bucket, grown);
	latency__add_to_bucket(&profile__node(reader->stream->pending, taken->ref)->latency, bucket,
			       grown);
	profile__add(reader->stream->pending, taken->ref, &extremes, NULL);
}

static bool read_latency(void *context, const void *key, const void *value)
{
	const struct latency_key *where = key;
	const struct latency_part *part = value;
	struct tree_reader *reader = context;
	struct taken *taken = hashmap__get(&reader->nodes, where->node);

	for (u32 i = 0; taken && i < LATENCY_PART; i++)
		if (part->counts[i])
			take_bucket(reader, taken, where->first_bucket + i, part->counts[i]);
	return taken && taken->dead;
}

static void add_running(struct tree_reader *reader, const struct shadow_frame *frame,
			u64 off_cpu_ns)
{
	struct known_image *image = images__find(reader->stream, frame->key.image);
	struct taken *taken = hashmap__get(&reader->nodes, frame->node);
	u64 end, elapsed;

	if (!taken || !image)
		return;
	end = MIN(reader->now, image->gone_ns ?: UINT64_MAX);
	if (frame->start_ns < image->gap_start_ns)
		end = MIN(end, image->gap_start_ns);
	elapsed = end - MIN(frame->start_ns, end);
	if (elapsed < reader->min_duration_ns)
		return;
	taken->running.total_ns += elapsed;
	taken->running.off_cpu_ns += MIN(off_cpu_ns - MIN(frame->off_cpu_ns, off_cpu_ns), elapsed);
	if (!(frame->flags & FRAME_CONTEXT))
		*(frame->flags & FRAME_RESUMED ? &taken->running.resumes : &taken->running.calls) +=
			1;
}

static bool read_thread(void *context, const void *key, const void *value)
{
	const struct shadow *shadow = value;
	const struct thread *thread = &shadow->thread;
	const struct call_stack *call_stack = &shadow->call_stack;
	struct tree_reader *reader = context;
	u64 off_cpu_ns = thread__off_cpu_ns(thread, reader->now);

	hashmap__slot(&reader->off_cpu, hashmap__pair(thread->who.image, call_stack->id))->value =
		off_cpu_ns;
	for (u32 depth = call_stack->spilled;
	     depth < MIN(call_stack->depth, call_stack->spilled + SHADOW_WINDOW); depth++)
		add_running(reader, &shadow->window[depth % SHADOW_WINDOW], off_cpu_ns);
	return false;
}

static bool read_spilled(void *context, const void *key, const void *value)
{
	const struct spill_key *where = key;
	struct tree_reader *reader = context;
	u64 call_stack = hashmap__pair(where->image, where->call_stack);

	add_running(reader, value, hashmap__value(&reader->off_cpu, call_stack));
	return false;
}

/* A call that ends between the two readings is in neither; then `given` waits for the next. */
static u64 advance(u64 *given, u64 ended, u64 running)
{
	u64 more = MAX(ended + running, *given) - *given;

	*given += more;
	return more;
}

static void give(struct tree_reader *reader, struct taken *taken)
{
	struct node_stats given = taken->given, *ended = &taken->ended, *running = &taken->running;
	struct node_stats more = {
		.calls = advance(&given.calls, ended->calls, running->calls),
		.resumes = advance(&given.resumes, ended->resumes, running->resumes),
		.total_ns = advance(&given.total_ns, ended->total_ns, running->total_ns),
		.off_cpu_ns = advance(&given.off_cpu_ns, ended->off_cpu_ns, running->off_cpu_ns),
		.suspended_ns = advance(&given.suspended_ns, ended->suspended_ns, 0),
	};

	*running = (struct node_stats){};
	if ((more.calls || more.resumes || more.total_ns) && place(reader, taken)) {
		profile__add(reader->stream->pending, taken->ref, &more, NULL);
		taken->given = given;
	}
}

/* Calls that are all too short for -t have no node in the profile: they are their caller's time. */
static node_ref place_of_time(struct tree_reader *reader, struct taken *taken)
{
	while (reader->min_duration_ns && taken && !taken->given.total_ns)
		taken = hashmap__get(&reader->nodes, taken->key.parent);
	return taken && taken->given.total_ns ? place(reader, taken) : 0;
}

static void give_evidence(struct tree_reader *reader, struct taken *taken)
{
	for (int kind = 0; taken->evidence && kind < NR_EVIDENCE_KINDS; kind++) {
		struct taken_evidence *each = &taken->evidence[kind];
		struct evidence more = {
			{ each->read.ticks.own_ns - each->given.ticks.own_ns,
			  each->read.ticks.probe_ns - each->given.ticks.probe_ns },
			each->read.wait_ns - each->given.wait_ns,
		};
		node_ref ref = more.ticks.own_ns || more.ticks.probe_ns || more.wait_ns
				       ? place_of_time(reader, taken)
				       : 0;

		if (!ref)
			continue;
		profile__add_evidence(reader->stream->pending, ref, kind, &more);
		each->given = each->read;
	}
}

/* Reads the maps as of `now`, and deletes the dead nodes. */
static int gather(struct source_state *self, u64 now)
{
	struct tracer_bpf *bpf = self->programs->bpf;
	struct tree_reader *reader = self->own;
	scoped(vec__release) VEC(u64) dead = {};
	int err;

	reader->now = now;
	err = bpf_map__visit(bpf->maps.nodes, learn_node, reader)
		      ?: bpf_map__visit(bpf->maps.nodes, read_node, reader)
		      ?: bpf_map__visit(bpf->maps.latencies, read_latency, reader);
	if (!err)
		err = bpf_map__visit(bpf->maps.threads, read_thread, reader)
			      ?: bpf_map__visit(bpf->maps.spilled, read_spilled, reader);
	hashmap__drop(&reader->off_cpu);

	hashmap__for_each(&reader->nodes, entry) {
		struct taken *taken = entry->pointer;

		give(reader, taken);
		if (taken->dead)
			vec__push(&dead, entry->key);
	}
	hashmap__for_each(&reader->nodes, entry)
		give_evidence(reader, entry->pointer);
	vec__for_each(&dead, id)
		taken__free(hashmap__remove(&reader->nodes, *id));
	return err;
}

static int deliver(struct source_state *self, struct profile *profile)
{
	struct tree_reader *reader = self->own;

	profile__merge(profile, reader->stream->pending);
	profile__free(reader->stream->pending);
	reader->stream->pending = profile__new(reader->stream->catalog);
	hashmap__for_each(&reader->nodes, entry)
		((struct taken *)entry->pointer)->ref = 0;
	return 0;
}

static void keep(struct source_state *self)
{
	profile__keep(self->stream->pending);
}

static bool choose(struct source_state *self, struct programs *programs)
{
	struct tree_reader *reader = self->own;

	if (!capture_opts__aggregates(self->opts)) {
		bpf_map__set_max_entries(programs->bpf->maps.nodes, 1);
		bpf_map__set_max_entries(programs->bpf->maps.latencies, 1);
		return false;
	}
	programs->config.exact = programs->config.aggregate = programs->switches = true;
	programs->config.per_thread = self->opts->per_thread;
	reader->stream = self->stream;
	reader->min_duration_ns = programs->config.min_duration_ns;
	self->stream->pending = profile__new(self->stream->catalog);
	return true;
}

const struct source tree_reader_source = {
	.choose = choose,
	.sweep = gather,
	.finish = gather,
	.keep = keep,
	.snapshot = deliver,
	.own = { sizeof(struct tree_reader), release },
};
