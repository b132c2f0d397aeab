// SPDX-License-Identifier: MIT
#include "export/schedule.h"

#include "base/alloc.h"
#include "export/marks.h"

/* Tids are left to the arguments: names are interned, and a server's tids never end. */
static const char *name_of(struct lanes *lanes, const struct lane_thread *thread)
{
	const struct lane_process *process = hashmap__get(&lanes->processes, thread->track.pid);

	return thread->name ?: process && process->name ? process->name : "thread";
}

static void draw_running(struct lanes *lanes, struct lane_thread *thread, u64 now)
{
	struct mark mark = marks__span("state", "running", thread->state_since, now);
	struct track cpu = lanes__of_cpu(lanes, thread->cpu);
	u64 *drawn_until = &hashmap__slot(&lanes->cpus, thread->cpu)->value;

	mark.arrow_in = thread->wake_arrow;
	mark.args[0] = number_arg("cpu", thread->cpu);
	lanes__draw(lanes, lanes__of_thread(lanes, thread, LANE_STATE), &mark);
	thread->wake_arrow = 0;

	mark = marks__span("cpu", name_of(lanes, thread), MAX(thread->state_since, *drawn_until),
			   now);
	mark.args[0] = number_arg("pid", thread->track.pid);
	mark.args[1] = number_arg("tid", thread->track.tid);
	lanes__draw(lanes, cpu, &mark);
	*drawn_until = now;
}

static void draw_wait(struct lanes *lanes, struct lane_thread *thread, u64 from, u64 to,
		      const struct event *woken)
{
	cleanup(free) char *name = xasprintf("wait: %s", wait_reason__name(thread->reason));
	struct mark mark = marks__span("state", name, from, to);

	mark.args[0] = stack_arg("stack", thread->wait_stack);
	if (woken && woken->sched.waker_tid)
		mark.args[1] = number_arg("waker_tid", woken->sched.waker_tid);
	lanes__draw(lanes, lanes__of_thread(lanes, thread, LANE_STATE), &mark);
}

static void draw_wake_up(struct lanes *lanes, struct lane_thread *thread, u32 waker_tid, u64 ts)
{
	struct lane_thread *waker = waker_tid ? hashmap__get(&lanes->threads, waker_tid) : NULL;
	struct mark mark = { .shape = MARK_INSTANT, .ts = ts, .category = "wake", .name = "wake" };

	if (!waker || waker == thread)
		return;
	mark.arrow_out = thread->wake_arrow = ++lanes->serial;
	mark.args[0] = number_arg("woken_tid", thread->track.tid);
	lanes__draw(lanes, lanes__of_thread(lanes, waker, LANE_STATE), &mark);
}

void schedule__out(struct lanes *lanes, struct lane_thread *thread, const struct event *event)
{
	thread->cpu = event->sched.cpu;
	if (thread->state != STATE_OFF_CPU)
		draw_running(lanes, thread, event->ts);
	thread->state = STATE_OFF_CPU;
	thread->state_since = event->ts;
	thread->reason = event->sched.reason;
	thread->wait_stack = event->stack;
}

void schedule__in(struct lanes *lanes, struct lane_thread *thread, const struct event *event)
{
	const struct sched_event *sched = &event->sched;
	u64 left = began_at(event->ts, sched->duration_ns);
	u64 woken = began_at(event->ts, sched->runnable_ns);
	struct mark runnable;

	if (thread->state != STATE_UNKNOWN)
		left = MAX(left, thread->state_since);
	woken = sched->reason == WAIT_PREEMPTED ? left : MAX(woken, left);
	thread->reason = sched->reason;
	thread->wait_stack = event->stack ?: thread->wait_stack;
	if (woken > left)
		draw_wait(lanes, thread, left, woken, event);
	runnable = marks__span("state", sched->reason == WAIT_PREEMPTED ? "pre-empted" : "runnable",
			       woken, event->ts);
	if (runnable.duration_ns)
		lanes__draw(lanes, lanes__of_thread(lanes, thread, LANE_STATE), &runnable);
	draw_wake_up(lanes, thread, sched->waker_tid, woken);
	thread->state = STATE_ON_CPU;
	thread->state_since = event->ts;
	thread->cpu = sched->cpu;
	thread->wait_stack = 0;
}

void schedule__end(struct lanes *lanes, struct lane_thread *thread, u64 now)
{
	if (thread->state == STATE_ON_CPU)
		draw_running(lanes, thread, now);
	else if (thread->state == STATE_OFF_CPU)
		draw_wait(lanes, thread, thread->state_since, now, NULL);
}

/* Several threads may wait at once; what an earlier wait has shown is not drawn again. */
void schedule__gil_held(struct lanes *lanes, const struct event *event)
{
	struct lane_process *process = lanes__process(lanes, event->pid);
	const struct lane_thread *holder = hashmap__get(&lanes->threads, event->gil.holder_tid);
	cleanup(free) char *name =
		xasprintf("held by %s", holder ? name_of(lanes, holder) : "another thread");
	u64 from = MAX(began_at(event->ts, event->gil.duration_ns), process->gil_drawn_until);
	struct mark mark = marks__span("gil", name, from, event->ts);

	mark.args[0] = number_arg("holder_tid", event->gil.holder_tid);
	mark.args[1] = stack_arg("holder_stack", event->gil.holder_stack);
	mark.args[2] = number_arg("waiter_tid", event->tid);
	lanes__draw(lanes, lanes__of_gil(lanes, process), &mark);
	process->gil_drawn_until = event->ts;
}
