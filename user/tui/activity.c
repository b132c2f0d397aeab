// SPDX-License-Identifier: MIT
#include "tui/activity.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "model/builder.h"
#include "model/estimate.h"

struct stretch {
	u64 from, to;
};

struct active_process {
	struct event *description; /* a copy of its latest EVENT_PROCESS, or NULL */
	u64 announced;
	bool exited;
	bool in_window;
	VEC(struct stretch) gaps;
	struct hashmap thread_names;
};

struct interval {
	struct profile *profile;
	u64 from;
};

struct activity {
	struct sink sink;
	size_t max_intervals;
	const struct filter *filter;
	struct catalog *catalog;
	struct sink *builder;
	u32 sample_hz;
	struct pricing pricing;
	VEC(struct interval) intervals; /* the last is under way */
	struct hashmap processes;
};

static void free_process(struct active_process *process)
{
	hashmap__free_all(&process->thread_names);
	vec__free(&process->gaps);
	free(process->description);
	free(process);
}

static struct active_process *process_of(struct activity *activity, u32 pid)
{
	return hashmap__object(&activity->processes, pid, sizeof(struct active_process));
}

static void on_process_event(struct active_process *process, const struct event *event)
{
	if (event->kind == EVENT_EXIT) {
		free(hashmap__remove(&process->thread_names, event->tid));
		process->exited |= event->exit.last_thread;
	} else if (event->kind == EVENT_EXEC) {
		/* Nothing more may be told of it, unless the new program is Python too. */
		process->exited = true;
	} else if (event->kind == EVENT_NAME && event->name.owner == NAME_THREAD) {
		struct hashmap_entry *entry = hashmap__slot(&process->thread_names, event->tid);

		free(entry->pointer);
		entry->pointer = xstrdup(event->name.name ?: "");
	} else if (event->kind == EVENT_GAP) {
		u64 length = MIN(event->gap.duration_ns, event->ts);

		vec__push(&process->gaps, (struct stretch){ event->ts - length, event->ts });
	}
}

static int push(struct sink *sink, const struct event *event)
{
	struct activity *activity = container_of(sink, struct activity, sink);
	struct active_process *process;

	switch (event->kind) {
	case EVENT_START:
		activity->sample_hz = event->start.sample_hz;
		activity->pricing = event->start.pricing;
		vec__last(&activity->intervals)->from = event->ts;
		return sink__push(activity->builder, event);
	case EVENT_SAMPLE:
		return sink__push(activity->builder, event);
	case EVENT_PROCESS:
		/* Not for the builder, which would keep every command line in the catalog. */
		process = process_of(activity, event->pid);
		process->announced = process->announced ?: event->ts;
		process->exited = false;
		free(process->description);
		process->description = event__copy(event);
		return 0;
	default:
		process = hashmap__get(&activity->processes, event->pid);
		if (process)
			on_process_event(process, event);
		return 0;
	}
}

static void keep_intervals(struct activity *activity, size_t count)
{
	struct interval *items = activity->intervals.items;

	while (activity->intervals.len > count) {
		profile__free(items[0].profile);
		memmove(items, items + 1, --activity->intervals.len * sizeof(*items));
	}
}

static void forget_all(struct activity *activity)
{
	sink__free_guard(&activity->builder);
	keep_intervals(activity, 0);
	hashmap__free_with(&activity->processes, free_process);
}

static void free_sink(struct sink *sink)
{
	struct activity *activity = container_of(sink, struct activity, sink);

	forget_all(activity);
	vec__free(&activity->intervals);
	free(activity);
}

struct activity *activity__new(size_t intervals, const struct filter *filter)
{
	struct activity *activity = xnew(struct activity);

	activity->sink = (struct sink){ push, .free = free_sink };
	activity->max_intervals = intervals;
	activity->filter = filter;
	return activity;
}

struct sink *activity__sink(struct activity *activity)
{
	return &activity->sink;
}

void activity__begin(struct activity *activity, struct catalog *catalog)
{
	static const struct builder_opts opts = { .by_thread = true, .by_line = true };

	forget_all(activity);
	activity->catalog = catalog;
	vec__push(&activity->intervals, (struct interval){ .profile = profile__new(catalog) });
	activity->builder = builder__new(activity__interval(activity), &opts);
}

struct profile *activity__interval(struct activity *activity)
{
	return vec__last(&activity->intervals)->profile;
}

void activity__keep(const struct activity *activity)
{
	vec__for_each(&activity->intervals, interval)
		profile__keep(interval->profile);
}

void activity__reset(struct activity *activity)
{
	keep_intervals(activity, 1);
}

static struct profile *merge_intervals(struct activity *activity)
{
	cleanup(profile__free) struct profile *merged = profile__new(activity->catalog);

	merged->mode = activity__interval(activity)->mode;
	vec__for_each(&activity->intervals, interval)
		profile__merge(merged, interval->profile);
	profile__estimate(merged, &activity->pricing);
	if (filter__is_empty(activity->filter))
		return take(merged);
	return filter__profile(activity->filter, merged);
}

/* Also drops the gaps that the window has left behind. */
static u64 gaps_within(struct active_process *process, struct stretch window)
{
	u64 gap_ns = 0;
	size_t kept = 0;

	vec__for_each(&process->gaps, gap) {
		u64 from = MAX(gap->from, window.from), to = MIN(gap->to, window.to);

		gap_ns += to - MIN(from, to);
		if (gap->to > window.from)
			process->gaps.items[kept++] = *gap;
	}
	process->gaps.len = kept;
	return MIN(gap_ns, window.to - window.from);
}

static struct process_event about(const struct active_process *process)
{
	return process->description ? process->description->process : (struct process_event){};
}

static void add_process(struct scene *scene, u32 pid, struct active_process *process,
			struct stretch window)
{
	const struct process_event labels = about(process);
	scoped(strbuf__free) struct strbuf home = {};
	struct scene_process copy = {
		.pid = pid,
		.command = intern__text(&scene->strings, labels.command),
		.cgroup = intern__text(&scene->strings, labels.cgroup),
		.version = intern__text(&scene->strings, labels.version),
		.reason = intern__text(&scene->strings, labels.reason),
		.exited = process->exited,
		.gap_ns = gaps_within(process, window),
	};

	placement__assign(&copy.placement, &labels.placement);
	placement__put_short(&home, &labels.placement);
	copy.home = intern__text(&scene->strings, home.len ? home.data : labels.cgroup);
	copy.seen_ns = window.to - window.from - copy.gap_ns;
	vec__push(&scene->processes, copy);
	hashmap__for_each(&process->thread_names, name)
		hashmap__slot(&scene->thread_names, name->key)->pointer =
			(void *)intern__text(&scene->strings, name->pointer);
}

static int compare_processes(const void *a, const void *b)
{
	return COMPARE(((const struct scene_process *)a)->pid,
		       ((const struct scene_process *)b)->pid);
}

static void take_roll(struct activity *activity, struct scene *scene, u64 ready, u64 now)
{
	scoped(vec__release) VEC(u32) gone = {};

	vec__for_each(&scene->profile->roots, root) {
		struct active_process *process = process_of(activity, root->pid);

		/* One that was never announced, or is forgotten already, has no exit to wait for.
		 */
		process->exited |= !process->description;
		process->in_window = true;
	}
	hashmap__for_each(&activity->processes, entry) {
		struct active_process *process = entry->pointer;
		u64 from = activity->intervals.items[0].from;

		if (!ready || process->announced <= ready)
			from = MAX(from, process->announced);
		if (process->in_window || (!process->exited && about(process).version))
			add_process(scene, entry->key, process,
				    (struct stretch){ MIN(from, now), now });
		else if (process->exited)
			vec__push(&gone, entry->key);
		process->in_window = false;
	}
	vec__for_each(&gone, pid)
		free_process(hashmap__remove(&activity->processes, *pid));
	vec__sort(&scene->processes, compare_processes);
}

struct scene *activity__cut(struct activity *activity, u64 ready, u64 now)
{
	struct scene *scene = xnew(struct scene);

	scene->profile = merge_intervals(activity);
	scene->span_ns = now - MIN(MAX(activity->intervals.items[0].from, ready), now);
	scene->end_ns = now;
	scene->unix_end_ns = clock__read(CLOCK_REALTIME) - (clock__now() - now);
	scene->sample_hz = activity->sample_hz;
	take_roll(activity, scene, ready, now);

	vec__push(&activity->intervals, (struct interval){ profile__new(activity->catalog), now });
	builder__switch(activity->builder, activity__interval(activity));
	keep_intervals(activity, activity->max_intervals);
	return scene;
}
