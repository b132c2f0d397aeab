/* SPDX-License-Identifier: MIT */
/*
 * Numbers the ways to objects, such as `app.cache[...].rows`. A container's keys are the program's
 * data, so all of its items are one step.
 */
#pragma once

#include "base/intern.h"
#include "python/live/anatomy.h"

/* `holders` is a table that only these add to. The first three begin a way, by str objects. */
u32 holders__module(struct intern *holders, u64 name);
u32 holders__local(struct intern *holders, u64 code, u64 name);
u32 holders__thread(struct intern *holders);

/* The same holder if the step has no name, or the way is long already. */
u32 holders__extend(struct intern *holders, u32 holder, struct step step);

void holders__put(const struct intern *holders, struct remote *remote, u32 holder,
		  struct strbuf *out);
