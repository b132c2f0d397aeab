// SPDX-License-Identifier: MIT
/*
 * The tables of layouts are made where a pthread_mutex_t takes 40 bytes. Where it takes more, so
 * does the GIL, which has two, and what lies behind that moves.
 */
#include "python/plan/planner.h"

#define TABLED_MUTEX_SIZE 40

static bool has_name(struct reader names, const char *name, size_t size)
{
	return reader__left(&names) && memmem(names.at, reader__left(&names), name, size);
}

/* By the name of the library that it needs: Alpine's, or that of musl's own build. */
static bool uses_musl(struct elf_file *elf)
{
	struct elf_range range = elf_file__named_section(elf, ".dynstr");
	struct reader names = elf_file__read(elf, range.start, range.end - range.start);

	return has_name(names, "libc.musl-", strlen("libc.musl-")) ||
	       has_name(names, "\0libc.so", sizeof("\0libc.so"));
}

void planner__allow_for_mutexes(struct planner *planner)
{
	struct plan *plan = planner->plan;
	u16 growth = 2 * (plan->isa->glibc_mutex_size - TABLED_MUTEX_SIZE);
	u16 tabled = plan->offsets.runtime_tstate_current;

	if (!growth || uses_musl(planner->elf))
		return;
	if (plan->layout.gil_size != ABSENT)
		plan->layout.gil_size += growth;
	if (plan->offsets.interp_optimizer)
		plan->offsets.interp_optimizer += growth;
	if (plan->offsets.interp_jit)
		plan->offsets.interp_jit += growth;
	/* Unless the code has told better. */
	if (tabled != ABSENT &&
	    plan->globals.tstate_current ==
		    elf_file__symbol_address(planner->elf, "_PyRuntime") + tabled)
		plan->globals.tstate_current += growth;
}
