/* SPDX-License-Identifier: MIT */
/* The arguments of a call in another process, as its frame holds them now. */
#pragma once

#include "python/live/frames.h"
#include "python/live/live.h"

#define MAX_ARGUMENTS 256

/* Appends the first `limit` of them. */
void arguments__read(struct remote *remote, const struct raw_frame *frame, u32 limit,
		     argument_list *out);
