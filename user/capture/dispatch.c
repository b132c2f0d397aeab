// SPDX-License-Identifier: MIT
#include "capture/dispatch.h"

#include "base/alloc.h"
#include "decode/parts.h"

/* In the order in which they choose and are called. */
#define FOR_EACH_SOURCE(X)                                               \
	X(samples) /* whose rate of ticks the others take */             \
	X(fallback_samples)                                              \
	X(calls)                                                         \
	X(stubs) /* completes the tree, before that is read */           \
	X(names) /* says which are dead, before the tree is swept */     \
	X(tree_reader)                                                   \
	X(initial_calls)                                                 \
	X(watch)                                                         \
	X(call_probes) /* after those that want them */                  \
	X(foreign)                                                       \
	X(sched)                                                         \
	X(evidence) /* after those that want switches */                 \
	X(syscalls)                                                      \
	X(gil)                                                           \
	X(spans)                                                         \
	X(exceptions)                                                    \
	X(stalls)                                                        \
	X(crashes)                                                       \
	X(memory)                                                        \
	X(thread_names)                                                  \
	X(lifecycle) /* after those that need an image as it is swept */ \
	X(losses)

#define DECLARE_SOURCE(name) extern const struct source name##_source;
#define LIST_SOURCE(name)    &name##_source,

FOR_EACH_SOURCE(DECLARE_SOURCE)
static const struct source *const all_sources[] = { FOR_EACH_SOURCE(LIST_SOURCE) };

static struct sources *sources_of(struct probe_finder *finder)
{
	return &container_of(finder, struct dispatch, finder)->sources;
}

static bool wants_library(struct probe_finder *finder, const char *path)
{
	return sources__call(sources_of(finder), wants_library, path);
}

static bool wants_calls(struct probe_finder *finder, const struct plan *plan)
{
	return sources__call(sources_of(finder), wants_calls, plan);
}

static void add_probes(struct probe_finder *finder, struct binary *binary, const struct plan *plan)
{
	sources__tell(sources_of(finder), add_probes, binary, plan);
}

void dispatch__init(struct dispatch *dispatch, const struct capture_opts *opts,
		    struct programs *programs, struct stream *stream)
{
	*dispatch = (struct dispatch){ .stream = stream,
				       .finder = { wants_library, wants_calls, add_probes } };
	programs->config.min_duration_ns = opts->filter ? opts->filter->min_duration_ns : 0;
	programs->config.stacks = !capture_opts__aggregates(opts);
	programs->config.sparing = opts->sparing;
	programs->config.native_stacks = opts->native_stacks;
	if (opts->native_stacks)
		programs__expect(programs, TRAFFIC_HEAVY);

	for (size_t i = 0; i < ARRAY_SIZE(all_sources); i++) {
		const struct source *source = all_sources[i];
		struct source_state *self = xnew(struct source_state);

		*self = (struct source_state){ source,
					       opts,
					       programs,
					       stream,
					       &dispatch->sources,
					       .own = xcalloc(1, source->own.size) };
		if (source->choose && !source->choose(self, programs)) {
			source__free(self);
			continue;
		}
		vec__push(&dispatch->sources.chosen, self);
		for (size_t kind = 0; kind < NR_RECORD_KINDS; kind++)
			if (source->decode[kind])
				dispatch->owners[kind] = self;
	}
}

int dispatch__record(void *context, const struct record *record, size_t size)
{
	struct dispatch *dispatch = context;
	struct source_state *owner = dispatch->owners[record->kind];

	return owner ? owner->source->decode[record->kind](owner, record, size)
		     : parts__decode(dispatch->stream, record);
}

void dispatch__free(struct dispatch *dispatch)
{
	vec__for_each(&dispatch->sources.chosen, each)
		source__free(*each);
	vec__free(&dispatch->sources.chosen);
}
