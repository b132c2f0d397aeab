// SPDX-License-Identifier: MIT
#include "export/timeline.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "export/marks.h"
#include "export/schedule.h"

struct timeline {
	struct sink sink;
	struct lanes lanes;
	u64 sample_period_ns;
};

static void draw_call(struct lanes *lanes, struct lane_thread *thread, const struct event *event)
{
	const struct call_event *call = &event->call;
	struct mark mark = marks__of_call(lanes->canvas->catalog, event);
	bool begins = event->kind == EVENT_CALL;
	struct track track =
		lanes__of_call_stack(lanes, thread, call->stack_id, begins && !call->depth);

	track = lanes__at_depth(lanes, thread, track, call->depth);
	lanes__draw(lanes, track, &mark);
	thread->current = begins || call->depth ? track : thread->track;
	thread->last_edge = MAX(thread->last_edge, mark.ts);
}

/*
 * A system call is told at its end. It goes under the function that made it, unless a slice began
 * or ended meanwhile, as when a sleeping thread is attached to: then the two might not nest.
 */
static void draw_leaf(struct lanes *lanes, struct lane_thread *thread, const struct event *event)
{
	struct mark mark = marks__of(lanes->canvas->catalog, event);

	if (mark.ts < thread->last_edge) {
		lanes__draw(lanes, lanes__of_thread(lanes, thread, LANE_RUNTIME), &mark);
		return;
	}
	lanes__draw(lanes, thread->current, &mark);
	thread->last_edge = event->ts;
}

/* Ends the sampled frames that `ref` does not share, and begins those that it adds. */
static void switch_samples(struct lanes *lanes, struct lane_thread *thread, stack_ref ref, u64 ts)
{
	struct stack old = catalog__stack(lanes->canvas->catalog, thread->sampled);
	struct stack new = catalog__stack(lanes->canvas->catalog, ref);
	struct mark mark = { .shape = MARK_END, .ts = ts, .category = "sample" };
	struct track track;
	size_t shared = 0;

	while (shared < MIN(old.len, new.len) &&
	       old.frames[shared].function == new.frames[shared].function)
		shared++;
	if (shared == MAX(old.len, new.len))
		return;
	track = lanes__of_thread(lanes, thread, LANE_SAMPLES);
	for (size_t i = old.len; i-- > shared;) {
		mark.function = old.frames[i].function;
		lanes__draw(lanes, lanes__at_depth(lanes, thread, track, i), &mark);
	}
	mark.shape = MARK_BEGIN;
	for (size_t i = shared; i < new.len; i++) {
		mark.function = new.frames[i].function;
		lanes__draw(lanes, lanes__at_depth(lanes, thread, track, i), &mark);
	}
	thread->sampled = ref;
}

/* A frame lasts through the samples that show it, and through pauses shorter than a period. */
static void draw_sample(struct timeline *timeline, struct lane_thread *thread,
			const struct event *event)
{
	u64 from = MAX(began_at(event->ts, event->sample.weight_ns), thread->sampled_until);

	if (from - thread->sampled_until > timeline->sample_period_ns)
		switch_samples(&timeline->lanes, thread, 0, thread->sampled_until);
	switch_samples(&timeline->lanes, thread, event->stack, from);
	thread->sampled_until = event->ts;
}

static void draw_fork(struct lanes *lanes, struct lane_thread *parent, const struct event *event)
{
	const struct fork_event *fork = &event->fork;
	struct mark mark = marks__of(lanes->canvas->catalog, event);
	struct mark start = { MARK_INSTANT, event->ts, .category = "process", .name = "start" };

	mark.arrow_out = start.arrow_in = ++lanes->serial;
	lanes__draw(lanes, parent->current, &mark);
	if (fork->child_pid != event->pid)
		lanes__name_process(lanes, fork->child_pid,
				    lanes__process(lanes, event->pid)->name);
	lanes__draw(lanes, lanes__thread(lanes, fork->child_pid, fork->child_tid, event->ts)->track,
		    &start);
}

static void end_thread(struct lanes *lanes, struct lane_thread *thread, u64 now)
{
	switch_samples(lanes, thread, 0, thread->sampled_until);
	schedule__end(lanes, thread, now);
}

static void draw_mark(struct lanes *lanes, struct track track, const struct event *event)
{
	struct mark mark = marks__of(lanes->canvas->catalog, event);

	lanes__draw(lanes, track, &mark);
}

/* Nothing says that a span of such a kind nests with any other. */
static void draw_other(struct lanes *lanes, struct lane_thread *thread, const struct event *event)
{
	struct mark mark = marks__of(lanes->canvas->catalog, event);

	lanes__draw(lanes,
		    mark.shape == MARK_SPAN ? lanes__of_span(lanes, thread, &mark)
					    : thread->current,
		    &mark);
}

static void forget_if_over(struct lanes *lanes, u32 pid)
{
	const struct lane_process *process = lanes__process(lanes, pid);

	if (process->exited && !process->held_bytes)
		lanes__forget_process(lanes, pid);
}

static void draw_memory(struct lanes *lanes, const struct event *event)
{
	struct lane_process *process = lanes__process(lanes, event->pid);
	struct mark mark = { MARK_LEVEL, event->ts, .category = "memory", .name = "Memory" };

	process->held_bytes += event->memory.bytes;
	mark.args[0] = number_arg("bytes", process->held_bytes);
	lanes__draw(lanes, lanes__of_memory(lanes, process), &mark);
	forget_if_over(lanes, event->pid);
}

static void draw_exit(struct lanes *lanes, struct lane_thread *thread, const struct event *event)
{
	draw_mark(lanes, thread->track, event);
	end_thread(lanes, thread, event->ts);
	lanes__forget_thread(lanes, thread);
	lanes__process(lanes, event->pid)->exited = event->exit.last_thread;
	forget_if_over(lanes, event->pid);
}

static void draw_name(struct lanes *lanes, struct lane_thread *thread, const struct event *event)
{
	if (event->name.owner == NAME_THREAD)
		lanes__name_thread(lanes, thread, event->name.name);
	else
		draw_mark(lanes, thread->current, event);
}

static void draw_on_thread(struct timeline *timeline, const struct event *event)
{
	struct lanes *lanes = &timeline->lanes;
	struct lane_thread *thread = lanes__thread(lanes, event->pid, event->tid, event->ts);

	switch (event->kind) {
	case EVENT_CALL:
	case EVENT_RETURN:
		return draw_call(lanes, thread, event);
	case EVENT_SCHED_OUT:
		return schedule__out(lanes, thread, event);
	case EVENT_SCHED_IN:
		return schedule__in(lanes, thread, event);
	case EVENT_SAMPLE:
		return draw_sample(timeline, thread, event);
	case EVENT_GIL_WAIT:
		schedule__gil_held(lanes, event);
		return draw_leaf(lanes, thread, event);
	case EVENT_SYSCALL:
		return draw_leaf(lanes, thread, event);
	case EVENT_GC:
	case EVENT_IMPORT:
	case EVENT_STALL:
		return draw_mark(lanes, lanes__of_thread(lanes, thread, LANE_RUNTIME), event);
	case EVENT_FORK:
		return draw_fork(lanes, thread, event);
	case EVENT_EXIT:
		return draw_exit(lanes, thread, event);
	case EVENT_NAME:
		return draw_name(lanes, thread, event);
	case EVENT_EXEC:
		thread->has_call_stack = false;
		return draw_mark(lanes, thread->track, event);
	default:
		return draw_other(lanes, thread, event);
	}
}

static int finish(struct lanes *lanes, u64 now)
{
	hashmap__for_each(&lanes->threads, entry)
		end_thread(lanes, entry->pointer, now);
	lanes__finish(lanes);
	if (lanes->canvas->finish)
		lanes->canvas->finish(lanes->canvas);
	return spool__flush(&lanes->canvas->spool);
}

static int timeline__push(struct sink *sink, const struct event *event)
{
	struct timeline *timeline = container_of(sink, struct timeline, sink);
	struct lanes *lanes = &timeline->lanes;

	switch (event->kind) {
	case EVENT_START:
		timeline->sample_period_ns =
			NS_PER_SEC / (event->start.sample_hz ?: FALLBACK_SAMPLE_HZ);
		break;
	case EVENT_END:
		return finish(lanes, event->ts);
	case EVENT_PROCESS:
		lanes__name_process(lanes, event->pid, event->process.command);
		if (event->process.reason)
			draw_mark(lanes, lanes__of_losses(lanes, event->pid), event);
		break;
	case EVENT_MEMORY:
		draw_memory(lanes, event);
		break;
	case EVENT_REQUEST:
	case EVENT_EVIDENCE:
	case EVENT_UNTIMED_CALLS:
	case EVENT_REUSE:
	case EVENT_GROWTH:
		break;
	case EVENT_LOST:
	case EVENT_GAP:
	case EVENT_NOTE:
		draw_mark(lanes, lanes__of_losses(lanes, event->pid), event);
		break;
	default:
		if (event->kind != EVENT_NAME || event->name.owner != NAME_PROCESS)
			draw_on_thread(timeline, event);
		else if (!lanes__process(lanes, event->pid)->name) /* its command says more */
			lanes__name_process(lanes, event->pid, event->name.name);
	}
	return spool__drain(&lanes->canvas->spool);
}

static void timeline__free(struct sink *sink)
{
	struct timeline *timeline = container_of(sink, struct timeline, sink);
	struct canvas *canvas = timeline->lanes.canvas;

	lanes__free(&timeline->lanes);
	spool__free(&canvas->spool);
	if (canvas->release)
		canvas->release(canvas);
	free(canvas);
	free(timeline);
}

struct sink *timeline__new(struct canvas *canvas)
{
	struct timeline *timeline = xnew(struct timeline);

	timeline->sink = (struct sink){ timeline__push, .free = timeline__free };
	timeline->lanes.canvas = canvas;
	return &timeline->sink;
}
