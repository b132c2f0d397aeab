/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Every way in which a BPF program can give up, with the words that the summary uses for it. */
#pragma once

#define RING_FULL_CAUSE "the ring buffer was full; raise --buffer-size, filter, or use `record`"
#define UNNAMED_CAUSE	"a function's name could not be read or kept, and is shown as <unknown>"

#define FOR_EACH_COUNTER(X)                                                                  \
	X(RING_FULL, RING_FULL_CAUSE)                                                        \
	X(TOO_DEEP, "calls more than 16384 frames deep were not traced")                     \
	X(TREE_FULL, "the call tree was full, so a call's time stayed with its caller")      \
	X(UNTIMED, "a call is missing from the percentiles: too many, or no memory")         \
	X(THREADS_FULL, "a thread could not be tracked: too many, or no memory")             \
	X(WAKING_UNSEEN, "a thread's first waking has no waker or time: many woke at once")  \
	X(PROCESSES_FULL, "a process could not be followed: too many, or no memory")         \
	X(SPILL_FULL, "the outer frames of a stack were forgotten: too many, or no memory")  \
	X(PAGES_FULL, "some pages were not counted: no memory to note whose they are")       \
	X(PAGES_MISSED, "the kernel preempted the counting of pages, so some may be missed") \
	X(NO_THREAD_STATE, "a probe fired in a thread whose Python state was not found")     \
	X(UNREADABLE_FRAME, "a frame could not be read")                                     \
	X(UNNAMED, UNNAMED_CAUSE)                                                            \
	X(OUT_OF_STEP, "calls ended unseen, and their stack was read anew")                  \
	X(STACK_CUT, "a stack was too deep or changing, and is marked <stack cut>")          \
	X(RUN_SKIPPED, "the kernel skipped a busy BPF program, so an event may be missing")  \
	X(CPUS_CHANGED, "a CPU came or went; a new one is sampled within half a second")     \
	X(RATE_LIMITED, "kernel.perf_event_max_sample_rate lowered the rate of samples")     \
	X(NOTIFICATION_LOST, "processes came faster than they could be followed")            \
	X(BATCH_LOST, "a batch of calls could not be read, and its stack was read anew")     \
	X(UNMARKED, "calls of a function were missed until the tracer could mark it")        \
	X(VALUES_LOST, ("values were lost, since " RING_FULL_CAUSE))                         \
	X(READERS_BUSY, "values were lost: too many threads on one CPU were reading theirs") \
	X(HOLD_TIMED_OUT, "a starting process did not wait any longer for the tracer")

#define COUNTER_ENUM(name, text) COUNT_##name,

enum counter {
	FOR_EACH_COUNTER(COUNTER_ENUM) NR_COUNTERS
};
