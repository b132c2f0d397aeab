/* SPDX-License-Identifier: MIT */
/* Which code one process has where, and the unwinding of its stacks. Zeroed, a space is empty. */
#pragma once

#include "native/objfile.h"
#include "native/snapshot.h"

struct region {
	u64 start, end, offset;
	struct objfile *objfile;
};

struct space {
	VEC(struct region) regions; /* later ones cover earlier ones */
};

/* Takes over the caller's hold on the region's objfile. */
void space__map(struct space *space, struct region region);
void space__copy(struct space *copy, const struct space *original);
void space__free(struct space *space);

struct native_frame {
	struct objfile *objfile; /* NULL outside all files: generated code, or a wild jump */
	u64 address;		 /* in the objfile; of the call, not of what follows it */
	u64 pc, stack_pointer;	 /* in the process */
	enum code_role role;
};

struct native_stack {
	VEC(struct native_frame) frames; /* innermost first */
	bool complete;
	bool ends_by_rule; /* and not just at a return address of 0 */
};

static inline void native_stack__free(struct native_stack *stack)
{
	vec__free(&stack->frames);
}

/* By .eh_frame, and by the frame pointer where that has no rules. Replaces what `stack` held. */
void space__unwind(const struct space *space, const struct snapshot *snapshot,
		   struct native_stack *stack);

/* The same from only the pc and the stack pointer, which is all that /proc has of a sleeper. */
void space__unwind_sleeper(const struct space *space, const struct snapshot *snapshot,
			   struct native_stack *stack);
