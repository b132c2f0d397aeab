/* SPDX-License-Identifier: MIT */
/* Which frames the text tree shows: library calls, imports and start-up are folded. */
#pragma once

#include "model/filter/filter.h"

/* Where a frame is. Zeroed, it stands for no frame at all. */
struct fold {
	u32 depth;   /* frames that are shown, this one included */
	bool shown;  /* this one is */
	bool in_own; /* the user's own code is on the stack */
	bool closed; /* library frames below this one are hidden */
};

struct fold fold__step(enum libcalls libcalls, struct fold caller, const struct function *function);

/* Whether an interpreter calls this, with no frame around it, before it runs the program. */
bool fold__is_start_up(const struct function *function);
