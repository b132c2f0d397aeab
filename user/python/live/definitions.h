/* SPDX-License-Identifier: MIT */
/* Finds code by name in a running process. */
#pragma once

#include "python/live/remote.h"

struct definition {
	u64 code, globals;
	u64 function; /* that has the code as its own, or 0 */
	u64 class;    /* that has that function, or 0 */
};

typedef VEC(struct definition) definition_list;

/* Takes a function's name as it is shown, and its module's. */
typedef bool (*definition_test)(void *context, const char *name, const char *module);

/*
 * Appends each code object once: that of every function, whatever holds it, and what those and the
 * running frames have among their constants. False if there was too much to go through.
 */
bool definitions__find(struct remote *remote, definition_test wanted, void *context,
		       definition_list *found);

/* The same for all that one code object may define. */
void definitions__in_code(struct remote *remote, u64 code, u64 globals, definition_test wanted,
			  void *context, definition_list *found);
