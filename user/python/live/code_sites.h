/* SPDX-License-Identifier: MIT */
/*
 * Where hardware watchpoints see each call of one code object begin and end. A thread has four.
 *
 * - From 3.11 a function needs one, on the reference count of its code, which each frame holds.
 *   In 3.11 a frame that outlives its call keeps that reference, but reads another field.
 *   Its arguments are not in place by then, so reading them takes one on its first instruction.
 * - Up to 3.10, and for a coroutine or a generator, the start is a read of the constants or of the
 *   first instruction. The ends are reads of the instructions that leave, if those are few; else
 *   the references that a frame drops, to the code and from 3.12 to the function.
 * - Up to 3.10 exceptions are seen by a uprobe.
 */
#pragma once

#include "python/live/remote.h"
#include "records/watch.h"

struct code_site {
	u64 address;
	u8 size;
	bool reads; /* and not only writes */
	u8 role;    /* WATCH_* */
};

struct code_sites {
	struct code_site items[MAX_WATCHPOINTS];
	size_t len;
	bool misses_close;   /* as call probes do: from 3.12 close() may run no instruction */
	bool wants_function; /* there is a better choice once that is known */
};

/* What is read of the code, once. */
struct code_shape {
	u64 code, name;
	u64 function; /* one that has this code, or 0 */
	u64 bytecode;
	s32 start;			 /* a frame that stands before this offset has not begun */
	bool is_generator, is_coroutine; /* the second implies the first */
	bool wants_arguments;		 /* for the caller to set */
	bool has_exits;			 /* the next two are known */
	VEC(s32) returns, reraises;
	const char *obstacle; /* why watchpoints cannot serve, or NULL */
};

void code_shape__read(struct remote *remote, u64 code, bool has_jit, struct code_shape *shape);
void code_shape__release(struct code_shape *shape);

/* Is the reference count both the begin and the end of its calls? */
static inline bool code_shape__is_counted(const struct plan *plan, const struct code_shape *shape)
{
	return py_version__since(&plan->version, 11) && !shape->is_generator;
}

u32 code_shape__references(struct remote *remote, const struct code_shape *shape);

/* False if other code has taken its address. */
bool code_shape__still_holds(struct remote *remote, const struct code_shape *shape);

bool code_shape__returns_at(const struct code_shape *shape, s32 offset);

/* The fewest watchpoints that it can do with. */
size_t code_sites__needed(const struct plan *plan, const struct code_shape *shape);

/* The best choice of at most `room`. */
struct code_sites code_sites__choose(const struct plan *plan, const struct code_shape *shape,
				     size_t room);

/* Why no watchpoint can serve in this build, or NULL. */
const char *code_sites__obstacle(const struct plan *plan);
