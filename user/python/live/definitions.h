/* SPDX-License-Identifier: MIT */
/*
 * Finds functions by name in a running process, from its modules down through their classes and
 * decorators, and tells whether a watchpoint on the reference count of their code can time them.
 */
#pragma once

#include "python/live/remote.h"

struct definition {
	u64 code, globals;
	u64 counter; /* the address of its reference count, of 32 bits */
	u64 class;   /* that has it as a method, or 0 */
	bool is_coroutine;
	const char *obstacle; /* why a watchpoint cannot serve, or NULL */
};

typedef VEC(struct definition) definition_list;

/* Takes a function's name as it is shown, and its module's. */
typedef bool (*definition_test)(void *context, const char *name, const char *module);

/* Appends each code object once. False if there was too much to go through. */
bool definitions__find(struct remote *remote, definition_test wanted, void *context,
		       definition_list *found);

/* Why no watchpoint can serve in this build, or NULL. */
const char *definitions__obstacle(const struct py_version *version);

/* Given how far the caller's instruction has moved between the two: are these a call's two hits? */
bool definitions__is_one_call(const struct py_version *version, s32 moved);

/* Does a frame take a second reference as it ends, if a traceback is going to keep it? */
static inline bool definitions__frames_are_copied(const struct py_version *version)
{
	return py_version__since(version, 13);
}
