/* SPDX-License-Identifier: MIT */
/* Names the frames of kernel stacks. Zeroed, it is ready, and reads /proc/kallsyms when needed. */
#pragma once

#include "model/catalog.h"
#include "native/symbols.h"

typedef VEC(struct frame) frame_vec;

struct kernel_names {
	bool loaded;
	struct symbols symbols;
	struct hashmap functions; /* by address */
};

/* Takes addresses innermost first and appends frames outermost first, less those of tracing. */
void kernel_names__append(struct kernel_names *names, const u64 *addresses, size_t count,
			  struct catalog *catalog, frame_vec *frames);
void kernel_names__free(struct kernel_names *names);
