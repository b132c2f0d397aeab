/* SPDX-License-Identifier: MIT */
/* The arguments of a call in another process, as its frame holds them now. */
#pragma once

#include "python/live/frames.h"
#include "python/live/live.h"

void arguments__read(struct remote *remote, const struct raw_frame *frame, argument_list *out);
