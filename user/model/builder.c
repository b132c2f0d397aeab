// SPDX-License-Identifier: MIT
#include "model/builder.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "model/call_stacks.h"
#include "model/estimate.h"
#include "model/pairing.h"

struct built_frame {
	struct open_frame frame;
	node_ref node;
	node_ref last_child; /* loops and recursion call the same function again */
};

struct builder {
	struct sink sink;
	struct profile *profile;
	struct builder_opts opts;
	struct pricing pricing;
	struct call_stacks call_stacks;
	struct hashmap labels; /* of running processes, by pid */
	u64 period_ns;
	u64 spare_idle_ns; /* less than a period, so not yet counted as a sample */
	bool has_fallback; /* a process is sampled, since its calls cannot be probed */
};

static node_ref root_of(struct builder *builder, u32 pid, u32 tid)
{
	struct profile_root *root =
		profile__root(builder->profile, pid, builder->opts.by_thread ? tid : 0);

	root->label = hashmap__get(&builder->labels, pid) ?: root->label;
	return root->node;
}

static void add_call(struct builder *builder, const struct event *event)
{
	struct open_stack *call_stack = call_stacks__enter(&builder->call_stacks, event);
	struct built_frame *caller = call_stack__top(call_stack), *frame;
	struct profile *profile = builder->profile;
	function_ref function = event->call.function;
	node_ref ref = caller ? caller->last_child : 0;

	if (!caller)
		ref = profile__child(profile, root_of(builder, event->pid, event->tid), function,
				     0);
	else if (!ref || profile__node(profile, ref)->function != function)
		ref = caller->last_child = profile__child(profile, caller->node, function, 0);

	frame = call_stack__push(call_stack, event);
	frame->node = ref;
	frame->last_child = profile__node(profile, ref)->first_child;
	if (event->call.flags & CALL_CONTEXT)
		return;
	if (event->call.flags & CALL_RESUME)
		profile__node(profile, ref)->stats.resumes++;
	else
		profile__node(profile, ref)->stats.calls++;
}

static void add_return(struct builder *builder, const struct event *event)
{
	struct open_stack *call_stack = call_stacks__enter(&builder->call_stacks, event);
	const struct built_frame *frame = call_stack__pop(call_stack);
	u64 duration = call__seen_ns(&event->call), off_cpu = event->call.off_cpu_ns;
	u64 whole = call__whole_ns(&event->call);
	struct node *node;

	if (!frame)
		return;
	node = profile__node(builder->profile, frame->node);
	node->stats.total_ns += duration;
	node->stats.off_cpu_ns += off_cpu;
	if (!call_stack->depth) {
		profile__node(builder->profile, node->parent)->stats.total_ns += duration;
		profile__node(builder->profile, node->parent)->stats.off_cpu_ns += off_cpu;
	}
	node->stats.suspended_ns += event->call.suspended_ns;
	if (!whole)
		return;

	node->stats.min_ns = node->stats.max_ns ? MIN(node->stats.min_ns, whole) : whole;
	node->stats.max_ns = MAX(node->stats.max_ns, whole);
	if (!builder->opts.no_latency)
		latency__count(&node->latency, whole);
}

/* A stay off the CPU counts as the samples that would have fallen into it. */
static u64 idle_samples(struct builder *builder, u64 weight_ns)
{
	u64 ns = builder->spare_idle_ns + weight_ns;

	if (!builder->period_ns)
		return 1;
	builder->spare_idle_ns = ns % builder->period_ns;
	return ns / builder->period_ns;
}

static void add_sample(struct builder *builder, const struct event *event)
{
	struct node_stats stats = { .total_ns = event->sample.weight_ns, .samples = 1 };

	if (event->sample.idle) {
		stats.off_cpu_ns = stats.total_ns;
		stats.samples = idle_samples(builder, stats.total_ns);
	}
	profile__add_stack(builder->profile, root_of(builder, event->pid, event->tid), event->stack,
			   builder->opts.by_line, &stats);
}

static void add_evidence(struct builder *builder, const struct event *event)
{
	const struct evidence_event *seen = &event->evidence;
	const struct built_frame *frame =
		call_stack__top(call_stacks__current(&builder->call_stacks, event->tid));

	if (frame && seen->kind < NR_EVIDENCE_KINDS)
		profile__add_evidence(
			builder->profile, frame->node, seen->kind,
			&(struct evidence){ { seen->own_ns, seen->probe_ns }, seen->wait_ns });
}

static void set_label(struct builder *builder, u32 pid, const char *label)
{
	struct profile *profile = builder->profile;

	if (!label)
		return;
	hashmap__slot(&builder->labels, pid)->pointer = (void *)label;
	if (hashmap__find(&profile->roots_by_id, hashmap__pair(pid, 0)))
		profile__root(profile, pid, 0)->label = label;
}

static void follow_processes(struct builder *builder, const struct event *event)
{
	if (event->kind == EVENT_START) {
		builder->profile->mode = event->start.call_mode;
		builder->pricing = event->start.pricing;
		builder->period_ns =
			event->start.sample_hz ? NS_PER_SEC / event->start.sample_hz : 0;
	} else if (event->kind == EVENT_PROCESS && !event->process.reason) {
		builder->has_fallback |= process__is_sampled(&event->process);
		set_label(builder, event->pid,
			  catalog__add_string(builder->profile->catalog, event->process.command));
	} else if (event->kind == EVENT_FORK && event->fork.child_pid != event->pid &&
		   !hashmap__find(&builder->labels, event->fork.child_pid)) {
		set_label(builder, event->fork.child_pid,
			  hashmap__get(&builder->labels, event->pid));
	} else if (event->kind == EVENT_NAME && event->name.owner == NAME_THREAD &&
		   builder->opts.by_thread) {
		profile__root(builder->profile, event->pid, event->tid)->name =
			catalog__add_string(builder->profile->catalog, event->name.name);
	} else if (event->kind == EVENT_EXIT && event->exit.last_thread) {
		hashmap__remove(&builder->labels, event->pid);
	} else if (event->kind == EVENT_END) {
		if (builder->profile->mode == CALLS_EXACT)
			profile__settle_mode(builder->profile);
		profile__estimate(builder->profile, &builder->pricing);
	}
	call_stacks__end(&builder->call_stacks, event, NULL, NULL);
}

static int push(struct sink *sink, const struct event *event)
{
	struct builder *builder = container_of(sink, struct builder, sink);
	bool sampled = builder->profile->mode == CALLS_SAMPLED;

	if (event->kind == EVENT_CALL && !sampled)
		add_call(builder, event);
	else if (event->kind == EVENT_RETURN && !sampled)
		add_return(builder, event);
	else if (event->kind == EVENT_EVIDENCE)
		add_evidence(builder, event);
	else if (event->kind != EVENT_SAMPLE)
		follow_processes(builder, event);
	else if (sampled ? !(event->sample.idle && builder->opts.no_idle)
			 : builder->has_fallback && event->sample.weight_ns)
		add_sample(builder, event);
	return 0;
}

static void find_nodes(struct builder *builder, const struct open_stack *call_stack)
{
	node_ref ref = root_of(builder, call_stack->thread->pid, call_stack->thread->tid);

	for (u32 depth = 0; depth < call_stack->depth; depth++) {
		struct built_frame *frame = call_stack__frame(call_stack, depth);

		ref = frame->node = profile__child(builder->profile, ref, frame->frame.function, 0);
		frame->last_child = 0;
	}
}

void builder__switch(struct sink *sink, struct profile *profile)
{
	struct builder *builder = container_of(sink, struct builder, sink);

	profile->mode = builder->profile->mode;
	builder->profile = profile;
	hashmap__for_each(&builder->call_stacks.by_id, entry)
		find_nodes(builder, entry->pointer);
}

static void release(struct sink *sink)
{
	struct builder *builder = container_of(sink, struct builder, sink);

	call_stacks__free(&builder->call_stacks);
	hashmap__drop(&builder->labels);
	free(builder);
}

struct sink *builder__new(struct profile *profile, const struct builder_opts *opts)
{
	struct builder *builder = xnew(struct builder);

	builder->sink = (struct sink){ push, .free = release };
	builder->profile = profile;
	if (opts)
		builder->opts = *opts;
	call_stacks__init(&builder->call_stacks, sizeof(struct built_frame), 0);
	return &builder->sink;
}
