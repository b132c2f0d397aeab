/* SPDX-License-Identifier: MIT */
/*
 * Numbers the ways to objects, such as `app.cache[...].rows`. A container's keys are the program's
 * data, so all of its items are one step.
 */
#pragma once

#include "base/intern.h"
#include "python/live/anatomy.h"

/* Zeroed, it is empty. */
struct holders {
	struct intern steps;
};

/* Where a way begins. The names are str objects. */
u32 holders__module(struct holders *holders, u64 name);
u32 holders__local(struct holders *holders, u64 code, u64 name);
u32 holders__thread(struct holders *holders);

/* The same holder if the step has no name, or the way is long already. */
u32 holders__extend(struct holders *holders, u32 holder, struct step step);

void holders__put(const struct holders *holders, struct remote *remote, u32 holder,
		  struct strbuf *out);

static inline void holders__free(struct holders *holders)
{
	intern__free(&holders->steps);
}
