/* SPDX-License-Identifier: MIT */
/*
 * The stacks of threads that are in the middle of something when the tracer attaches. They may hit
 * no probe and switch no context for long, so their frames are read from outside.
 */
#pragma once

#include "config.h"
#include "decode/images.h"
#include "kernel/maps.h"
#include "proc/blocked.h"
#include "records/sched.h"

struct initial_stack {
	u32 pid, tid;
	stack_ref stack;
	u64 read_ns;
	char state; /* as in /proc */
	bool asleep;
	bool awaits_gil;
	struct blocked_call call; /* that it sleeps in */
	u64 coroutine;		  /* the outermost frame of one, or 0 */
};

typedef VEC(struct initial_stack) initial_stack_list;

/* Adds the threads that are asleep; none of a process that began during the capture. */
void initial_stacks__read(struct stream *stream, struct known_image *image,
			  initial_stack_list *stacks);

/* Also those that run. Such a stack is right if its thread hit no call probe before `read_ns`. */
void initial_stacks__read_unprobed(struct stream *stream, struct known_image *image,
				   initial_stack_list *stacks);

/*
 * Drops the threads for whose entry in the map `has_moved` holds; with NULL, all that have one.
 * Called after the reading, it leaves those that have been as they were read ever since their
 * process was found.
 */
int initial_stacks__drop_moved(initial_stack_list *stacks, const struct bpf_map *threads,
			       bool (*has_moved)(const struct thread *thread));

/* The threads that are asleep now, in any process: for what the end of the capture cuts short. */
void initial_stacks__read_again(struct stream *stream, struct known_image *image,
				initial_stack_list *stacks);

/* Why a thread that was found asleep is waiting. */
enum off_cpu initial_stack__reason(const struct initial_stack *found, const struct config *config);
