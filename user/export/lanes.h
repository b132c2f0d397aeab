/* SPDX-License-Identifier: MIT */
/*
 * The tracks of a timeline. Each is announced when first drawn on, and a thread's are forgotten
 * when it exits, so memory depends on the threads that live at once.
 */
#pragma once

#include "export/canvas.h"
#include "model/event.h"

/* A thread's tracks. Slices that cannot be trusted to nest with one another are kept apart. */
enum thread_lane {
	LANE_CALLS,
	LANE_SAMPLES,
	LANE_RUNTIME,
	LANE_STATE,
	NR_LANES,
};

struct lane_process {
	struct track track;
	char *name;		/* NULL until it is told */
	unsigned int announced; /* a bit for each of its other tracks */
	u64 gil_drawn_until;
	u64 held_bytes;
	bool exited; /* and is kept for its pages, which go later */
};

/* A track for slices that may overlap others in any way, and so shares no time with any. */
struct span_row {
	u64 id, drawn_until;
};

struct lane_thread {
	struct track track;
	char *name;		/* NULL until it is told */
	unsigned int announced; /* a bit for each lane */

	/* The first call stack that calls has the thread's own track; each other one gets its own.
	 */
	bool has_call_stack;
	u32 first_call_stack;
	struct track current; /* the track of the call stack that is running */
	u64 last_edge;	      /* the latest start or end of a slice on any of those */

	VEC(struct span_row) rows;

	stack_ref sampled; /* the frames that are open in LANE_SAMPLES */
	u64 sampled_until;

	enum {
		STATE_UNKNOWN,
		STATE_ON_CPU,
		STATE_OFF_CPU
	} state;
	u64 state_since;
	u32 cpu, reason;
	stack_ref wait_stack;
	u64 wake_arrow; /* ends at the slice that shows it running again */
};

struct lanes {
	struct canvas *canvas;
	struct hashmap processes, threads;
	struct hashmap cpus; /* the time up to which each one is drawn */
	struct hashmap deep; /* ids, by the track that they continue and how far down */
	struct lane_process machine;
	u64 serial; /* numbers processes, threads and arrows */
};

/* Names the processes that are still there. */
void lanes__finish(struct lanes *lanes);
void lanes__free(struct lanes *lanes);

/* Both add what is missing. */
struct lane_process *lanes__process(struct lanes *lanes, u32 pid);
struct lane_thread *lanes__thread(struct lanes *lanes, u32 pid, u32 tid, u64 now);

void lanes__name_process(struct lanes *lanes, u32 pid, const char *name);
void lanes__name_thread(struct lanes *lanes, struct lane_thread *thread, const char *name);
void lanes__forget_process(struct lanes *lanes, u32 pid);
void lanes__forget_thread(struct lanes *lanes, struct lane_thread *thread);

struct track lanes__of_thread(struct lanes *lanes, struct lane_thread *thread,
			      enum thread_lane lane);
/* `outermost`: the call stack has no open slice, so its track may be new. */
struct track lanes__of_call_stack(struct lanes *lanes, struct lane_thread *thread, u32 call_stack,
				  bool outermost);
/* `top` itself, or for a very deep slice a track that continues it. */
struct track lanes__at_depth(struct lanes *lanes, const struct lane_thread *thread,
			     struct track top, size_t depth);
/* The first of the thread's rows that is free for the span. */
struct track lanes__of_span(struct lanes *lanes, struct lane_thread *thread,
			    const struct mark *span);
struct track lanes__of_memory(struct lanes *lanes, struct lane_process *process);
struct track lanes__of_gil(struct lanes *lanes, struct lane_process *process);
struct track lanes__of_cpu(struct lanes *lanes, u32 cpu);
/* For what is missing from a process or, with pid 0, from the recording. */
struct track lanes__of_losses(struct lanes *lanes, u32 pid);

static inline void lanes__draw(struct lanes *lanes, struct track track, const struct mark *mark)
{
	lanes->canvas->draw(lanes->canvas, &track, mark);
}
