// SPDX-License-Identifier: MIT
#include "capture/harvest.h"

#include "base/alloc.h"
#include "capture/images.h"
#include "capture/maps.h"

struct taken {
	struct node_key key;
	node_ref ref;		   /* in `pending`, or 0 */
	struct node_stats ended;   /* as last read from the map */
	struct node_stats running; /* as last read from the shadow stacks */
	struct node_stats given;
	u32 *latency; /* as last read */
};

struct harvest {
	struct stream *stream;
	struct profile *pending;
	struct hashmap nodes;	/* id -> struct taken */
	struct hashmap off_cpu; /* image and strand -> its thread's time off the CPU */
	VEC(struct taken *) path;
	u64 now;
};

struct harvest *harvest__new(struct stream *stream)
{
	struct harvest *harvest = xnew(struct harvest);

	harvest->stream = stream;
	harvest->pending = profile__new(stream->catalog);
	return harvest;
}

static void taken__free(struct taken *taken)
{
	free(taken->latency);
	free(taken);
}

void harvest__free(struct harvest *harvest)
{
	hashmap__for_each(&harvest->nodes, entry)
		taken__free(entry->pointer);
	hashmap__drop(&harvest->nodes);
	vec__free(&harvest->path);
	profile__free(harvest->pending);
	free(harvest);
}

static bool is_outermost(const struct taken *taken)
{
	return !taken->key.parent || taken->key.parent & THREAD_ROOT;
}

/* 0 while its name, or one of its callers, has not come through yet. */
static node_ref place(struct harvest *harvest, struct taken *taken)
{
	struct known_image *image = images__find(harvest->stream, taken->key.image);
	node_ref ref = 0;

	for (harvest->path.len = 0; !ref;
	     taken = hashmap__get(&harvest->nodes, taken->key.parent)) {
		if (!taken || !image ||
		    (taken->key.function &&
		     !image__function_ref(harvest->stream, image, taken->key.function)))
			return 0;
		ref = taken->ref;
		if (!ref)
			vec__push(&harvest->path, taken);
		if (!ref && is_outermost(taken)) {
			struct profile_root *root =
				profile__root(harvest->pending, image->python.pid,
					      taken->key.parent & ~THREAD_ROOT);

			root->label = catalog__add_string(harvest->stream->catalog, image->command);
			ref = root->node;
		}
	}
	while (harvest->path.len) {
		taken = harvest->path.items[--harvest->path.len];
		ref = taken->ref = profile__child(
			harvest->pending, ref,
			image__function_ref(harvest->stream, image, taken->key.function), 0);
	}
	return ref;
}

static bool learn_node(void *context, const void *key, const void *value)
{
	const struct tree_node *node = value;
	struct harvest *harvest = context;
	struct hashmap_entry *entry = node->id ? hashmap__slot(&harvest->nodes, node->id) : NULL;

	if (entry && !entry->pointer) {
		entry->pointer = xnew(struct taken);
		((struct taken *)entry->pointer)->key = *(const struct node_key *)key;
	}
	return false;
}

/* The extremes are of all time; those of the new calls are bounded by the buckets that grew. */
static void take_latency(struct harvest *harvest, struct taken *taken, const struct tree_node *node)
{
	struct node_stats extremes = {};
	u64 grown[LATENCY_BUCKETS];

	if (!taken->latency)
		taken->latency = xcalloc(LATENCY_BUCKETS, sizeof(u32));
	for (u32 i = 0; i < LATENCY_BUCKETS; i++) {
		grown[i] = node->latency[i] - taken->latency[i];
		taken->latency[i] = node->latency[i];
		if (!grown[i])
			continue;
		extremes.min_ns = extremes.min_ns ?: MAX(node->min_ns, latency__floor(i));
		extremes.max_ns = i + 1 < LATENCY_BUCKETS ? MIN(node->max_ns, latency__floor(i + 1))
							  : node->max_ns;
	}
	if (extremes.max_ns)
		profile__add(harvest->pending, taken->ref, &extremes, grown);
}

static bool read_node(void *context, const void *key, const void *value)
{
	const struct tree_node *node = value;
	struct harvest *harvest = context;
	struct taken *taken = hashmap__get(&harvest->nodes, node->id);
	struct known_image *image;

	if (!taken)
		return false;
	if (node->total_ns != taken->ended.total_ns && place(harvest, taken)) {
		taken->ended = (struct node_stats){ .calls = node->calls,
						    .resumes = node->resumes,
						    .total_ns = node->total_ns,
						    .off_cpu_ns = node->off_cpu_ns };
		take_latency(harvest, taken, node);
	}
	image = images__find(harvest->stream, taken->key.image);
	return image && image->gone_ns;
}

static void add_running(struct harvest *harvest, const struct shadow_frame *frame, u64 off_cpu_ns)
{
	struct known_image *image = images__find(harvest->stream, frame->key.image);
	struct taken *taken = hashmap__get(&harvest->nodes, frame->node);
	u64 end, elapsed;

	if (!taken || !image)
		return;
	end = MIN(harvest->now, image->gone_ns ?: UINT64_MAX);
	if (frame->start_ns < image->gap_start_ns)
		end = MIN(end, image->gap_start_ns);
	elapsed = end - MIN(frame->start_ns, end);
	if (elapsed < harvest->stream->programs->config.min_duration_ns)
		return;
	taken->running.total_ns += elapsed;
	taken->running.off_cpu_ns += MIN(off_cpu_ns - MIN(frame->off_cpu_ns, off_cpu_ns), elapsed);
	if (!(frame->flags & FRAME_CONTEXT))
		*(frame->flags & FRAME_RESUMED ? &taken->running.resumes : &taken->running.calls) +=
			1;
}

static bool read_thread(void *context, const void *key, const void *value)
{
	const struct thread *thread = value;
	const struct strand *strand = &thread->strand;
	struct harvest *harvest = context;
	u64 off_cpu_ns = thread->off_cpu_ns;

	if (thread->left_cpu_ns && thread->left_cpu_ns < harvest->now)
		off_cpu_ns += harvest->now - thread->left_cpu_ns;
	hashmap__slot(&harvest->off_cpu, hashmap__pair(thread->who.image, strand->id))->value =
		off_cpu_ns;
	for (u32 depth = strand->spilled;
	     depth < MIN(strand->depth, strand->spilled + SHADOW_WINDOW); depth++)
		add_running(harvest, &thread->window[depth % SHADOW_WINDOW], off_cpu_ns);
	return false;
}

static bool read_spilled(void *context, const void *key, const void *value)
{
	const struct spill_key *where = key;
	struct harvest *harvest = context;
	struct hashmap_entry *off_cpu =
		hashmap__find(&harvest->off_cpu, hashmap__pair(where->image, where->strand));

	add_running(harvest, value, off_cpu ? off_cpu->value : 0);
	return false;
}

/* A call that ends between the two readings is in neither; then `given` waits for the next. */
static u64 advance(u64 *given, u64 ended, u64 running)
{
	u64 more = MAX(ended + running, *given) - *given;

	*given += more;
	return more;
}

static void give(struct harvest *harvest, struct taken *taken)
{
	struct node_stats given = taken->given, *ended = &taken->ended, *running = &taken->running;
	struct node_stats more = {
		.calls = advance(&given.calls, ended->calls, running->calls),
		.resumes = advance(&given.resumes, ended->resumes, running->resumes),
		.total_ns = advance(&given.total_ns, ended->total_ns, running->total_ns),
		.off_cpu_ns = advance(&given.off_cpu_ns, ended->off_cpu_ns, running->off_cpu_ns),
	};

	*running = (struct node_stats){};
	if ((more.calls || more.resumes || more.total_ns) && place(harvest, taken)) {
		profile__add(harvest->pending, taken->ref, &more, NULL);
		taken->given = given;
	}
}

int harvest__gather(struct harvest *harvest, u64 now)
{
	struct tracer_bpf *bpf = harvest->stream->programs->bpf;
	scoped(vec__release) VEC(u64) dead = {};
	int err;

	harvest->now = now;
	err = bpf_map__visit(bpf->maps.nodes, learn_node, harvest)
		      ?: bpf_map__visit(bpf->maps.nodes, read_node, harvest);
	if (!err)
		err = bpf_map__visit(bpf->maps.threads, read_thread, harvest)
			      ?: bpf_map__visit(bpf->maps.spilled, read_spilled, harvest);
	hashmap__drop(&harvest->off_cpu);

	hashmap__for_each(&harvest->nodes, entry) {
		struct taken *taken = entry->pointer;
		struct known_image *image = images__find(harvest->stream, taken->key.image);

		give(harvest, taken);
		if (image && image->gone_ns)
			vec__push(&dead, entry->key);
	}
	vec__for_each(&dead, id)
		taken__free(hashmap__remove(&harvest->nodes, *id));
	return err;
}

void harvest__deliver(struct harvest *harvest, struct profile *profile)
{
	profile__merge(profile, harvest->pending);
	profile__free(harvest->pending);
	harvest->pending = profile__new(harvest->stream->catalog);
	hashmap__for_each(&harvest->nodes, entry)
		((struct taken *)entry->pointer)->ref = 0;
}
