// SPDX-License-Identifier: MIT
#include "export/lanes.h"

#include "base/alloc.h"
#include "base/units.h"

/* Perfetto drops slices beyond 255 levels, and then gives their ends to the wrong ones. */
#define LEVELS_PER_TRACK 250

/* A track's id is a number and, in the low bits, what it numbers. Lanes come first. */
enum {
	ID_CALL_STACK = NR_LANES,
	ID_DEEP,
	ID_PROCESS,
	ID_GIL,
	ID_LOSSES,
	ID_CPU,
	ID_ROW,
	ID_MEMORY,
};

static u64 track_id(u64 number, unsigned int what)
{
	return number << 4 | what;
}

/* Another track that bears the same number. */
static struct track beside(const struct track *track, unsigned int what)
{
	struct track other = *track;

	other.kind = TRACK_EXTRA;
	other.parent = track->id;
	other.id = track_id(track->id >> 4, what);
	return other;
}

static void announce(struct lanes *lanes, const struct track *track, const char *name)
{
	lanes->canvas->name_track(lanes->canvas, track, name);
}

struct lane_process *lanes__process(struct lanes *lanes, u32 pid)
{
	struct lane_process *process = hashmap__get(&lanes->processes, pid);

	if (process)
		return process;
	process = hashmap__slot(&lanes->processes, pid)->pointer = xnew(struct lane_process);
	process->track.kind = TRACK_PROCESS;
	process->track.id = track_id(++lanes->serial, ID_PROCESS);
	process->track.pid = pid;
	announce(lanes, &process->track, "");
	return process;
}

struct lane_thread *lanes__thread(struct lanes *lanes, u32 pid, u32 tid, u64 now)
{
	struct lane_thread *thread = hashmap__get(&lanes->threads, tid);

	if (thread)
		return thread;
	thread = hashmap__slot(&lanes->threads, tid)->pointer = xnew(struct lane_thread);
	thread->track = lanes__process(lanes, pid)->track;
	thread->track.kind = TRACK_THREAD;
	thread->track.id = track_id(++lanes->serial, LANE_CALLS);
	thread->track.tid = tid;
	thread->current = thread->track;
	thread->state_since = now;
	thread->announced = 1 << LANE_CALLS;
	announce(lanes, &thread->track, "");
	return thread;
}

void lanes__name_process(struct lanes *lanes, u32 pid, const char *name)
{
	struct lane_process *process = lanes__process(lanes, pid);

	if (!name)
		return;
	free(process->name);
	process->name = xstrdup(name);
}

void lanes__name_thread(struct lanes *lanes, struct lane_thread *thread, const char *name)
{
	if (!name)
		return;
	free(thread->name);
	thread->name = xstrdup(name);
	announce(lanes, &thread->track, name);
}

static void thread__free(struct lane_thread *thread)
{
	vec__free(&thread->rows);
	free(thread->name);
	free(thread);
}

static void announce_last_name(struct lanes *lanes, const struct lane_process *process)
{
	if (process->name)
		announce(lanes, &process->track, process->name);
}

void lanes__forget_process(struct lanes *lanes, u32 pid)
{
	struct lane_process *process = hashmap__remove(&lanes->processes, pid);

	announce_last_name(lanes, process);
	free(process->name);
	free(process);
}

void lanes__forget_thread(struct lanes *lanes, struct lane_thread *thread)
{
	hashmap__remove(&lanes->threads, thread->track.tid);
	thread__free(thread);
}

void lanes__finish(struct lanes *lanes)
{
	hashmap__for_each(&lanes->processes, entry)
		announce_last_name(lanes, entry->pointer);
}

void lanes__free(struct lanes *lanes)
{
	hashmap__for_each(&lanes->processes, entry)
		free(((struct lane_process *)entry->pointer)->name);
	hashmap__free_all(&lanes->processes);
	hashmap__free_with(&lanes->threads, thread__free);
	hashmap__drop(&lanes->cpus);
	hashmap__drop(&lanes->deep);
}

/* Viewers sort tracks by name, so it begins as that of the thread's own does. Frees the title. */
static void announce_under(struct lanes *lanes, const struct lane_thread *thread,
			   const struct track *track, char *title)
{
	cleanup(free) char *name =
		xasprintf("%s %u %s", thread->name ?: "Thread", thread->track.tid, title);

	announce(lanes, track, name);
	free(title);
}

struct track lanes__of_thread(struct lanes *lanes, struct lane_thread *thread,
			      enum thread_lane lane)
{
	static const char *const titles[NR_LANES] = {
		[LANE_SAMPLES] = "samples",
		[LANE_RUNTIME] = "runtime",
		[LANE_STATE] = "state",
	};
	struct track track = lane == LANE_CALLS ? thread->track : beside(&thread->track, lane);

	if (!(thread->announced & 1 << lane))
		announce_under(lanes, thread, &track, xstrdup(titles[lane]));
	thread->announced |= 1 << lane;
	return track;
}

struct track lanes__of_call_stack(struct lanes *lanes, struct lane_thread *thread, u32 call_stack,
				  bool outermost)
{
	struct track track = thread->track;

	if (!thread->has_call_stack) {
		thread->has_call_stack = true;
		thread->first_call_stack = call_stack;
	}
	if (call_stack == thread->first_call_stack)
		return track;
	track = beside(&track, ID_CALL_STACK);
	track.id = track_id(call_stack, ID_CALL_STACK);
	if (outermost)
		announce_under(lanes, thread, &track, xasprintf("stack %u", call_stack));
	return track;
}

struct track lanes__at_depth(struct lanes *lanes, const struct lane_thread *thread,
			     struct track top, size_t depth)
{
	u32 tier = depth / LEVELS_PER_TRACK;
	struct track track = beside(&thread->track, ID_DEEP);
	u64 *id;

	if (!tier)
		return top;
	id = &hashmap__slot(&lanes->deep, hashmap__pair(top.id, tier))->value;
	track.id = *id ?: track_id(++lanes->serial, ID_DEEP);
	if (!*id)
		announce_under(lanes, thread, &track,
			       xasprintf("from depth %5u", tier * LEVELS_PER_TRACK));
	*id = track.id;
	return track;
}

struct track lanes__of_span(struct lanes *lanes, struct lane_thread *thread,
			    const struct mark *span)
{
	struct track track = beside(&thread->track, ID_ROW);
	struct span_row *row;
	size_t i = 0;

	while (i < thread->rows.len && thread->rows.items[i].drawn_until > span->ts)
		i++;
	row = vec__slot(&thread->rows, i);
	track.id = row->id ?: track_id(++lanes->serial, ID_ROW);
	if (!row->id)
		announce_under(lanes, thread, &track, xasprintf("spans %4zu", i + 1));
	*row = (struct span_row){ track.id, span->ts + span->duration_ns };
	return track;
}

static struct track of_process(struct lanes *lanes, struct lane_process *process, unsigned int what,
			       const char *name)
{
	struct track track = beside(&process->track, what);

	track.kind = what == ID_MEMORY ? TRACK_COUNTER : TRACK_EXTRA;
	if (!(process->announced & 1 << what))
		announce(lanes, &track, name);
	process->announced |= 1 << what;
	return track;
}

struct track lanes__of_memory(struct lanes *lanes, struct lane_process *process)
{
	return of_process(lanes, process, ID_MEMORY, "Memory");
}

struct track lanes__of_gil(struct lanes *lanes, struct lane_process *process)
{
	return of_process(lanes, process, ID_GIL, "GIL");
}

struct track lanes__of_cpu(struct lanes *lanes, u32 cpu)
{
	struct track track = { .kind = TRACK_EXTRA, .id = track_id(cpu, ID_CPU) };

	if (!hashmap__find(&lanes->cpus, cpu)) {
		hashmap__slot(&lanes->cpus, cpu);
		announce(lanes, &track, units__format("CPU %u", cpu).text);
	}
	return track;
}

struct track lanes__of_losses(struct lanes *lanes, u32 pid)
{
	return of_process(lanes, pid ? lanes__process(lanes, pid) : &lanes->machine, ID_LOSSES,
			  "Missing");
}
