/* SPDX-License-Identifier: MIT */
/*
 * The thread states of a process's interpreters, matched with the kernel's threads. A thread has
 * one state for each interpreter that it has entered.
 */
#pragma once

#include "python/live/remote.h"

struct py_thread {
	u64 interp, tstate;
	u64 ident; /* threading.get_ident() */
	u32 tid;   /* in the tracer's namespace */
	bool holds_gil;
	bool active; /* known to be the state that its thread runs now */
};

typedef VEC(struct py_thread) py_thread_list;

/* Whether the futex at this address is part of the thread's GIL. */
bool py_thread__is_gil(struct remote *remote, const struct py_thread *thread, u64 futex);

/* The state that has the interpreter's GIL now, or 0. */
u64 interp__gil_holder(struct remote *remote, u64 interp);

/* Whether this pthread_t is that of a thread that is alive, with a state or without. */
bool threads__is_alive(struct remote *remote, u64 ident);

/* Appends the states whose thread is alive. A thread's states come in the order they nest. */
int threads__list(struct remote *remote, py_thread_list *threads);
