/* SPDX-License-Identifier: MIT */
/* Watchpoints on words of one image's heap. Each write comes as a RECORD_SPOT. */
#pragma once

#include "decode/images.h"
#include "kernel/watchpoints.h"
#include "records/memory.h"

struct watching {
	struct stream *stream;
	struct known_image *image;
	struct watchpoints *all;
	bool refused;
};

/* Sets or moves one. If the kernel refuses, that is noted in the stream and `set` is NULL. */
int watching__set(struct watching *watching, struct watchpoint_set **set, u64 address);
void watching__remove(struct watching *watching, struct watchpoint_set **set);
