// SPDX-License-Identifier: MIT
#include "kernel/cycles.h"

#include "arch/stubs.h"
#include "base/clock.h"
#include "base/error.h"

#define CLOCK_SOURCES "/sys/devices/system/clocksource/clocksource0/available_clocksource"

#define READINGS      5
#define FIRST_SPAN_US 1000

int cycles__check(void)
{
	cleanup(fclose) FILE *file = fopen(CLOCK_SOURCES, "re");
	bool is_listed = false;
	char name[32];

	while (file && fscanf(file, "%31s", name) == 1)
		is_listed |= !strcmp(name, stubs__clock_source);
	return is_listed ? 0 : fail(-ENOTSUP, "the kernel does not trust the cycle counter");
}

/* The reading that was least disturbed. */
static struct cycle_scale read_both(void)
{
	struct cycle_scale best = {};
	u64 shortest = UINT64_MAX;

	for (int i = 0; i < READINGS; i++) {
		u64 before = stubs__cycles(), ns = clock__now(), span = stubs__cycles() - before;

		if (span < shortest)
			best = (struct cycle_scale){ before + span / 2, .ns = ns };
		shortest = MIN(shortest, span);
	}
	return best;
}

void cycles__update(struct programs *programs)
{
	typeof(programs->bpf->bss) bss = programs->bpf->bss;
	u32 in_use = bss->cycle_scale_in_use;
	struct cycle_scale last = bss->cycle_scales[in_use], next;

	if (!last.ns) {
		last = read_both();
		usleep(FIRST_SPAN_US);
	}
	next = read_both();
	next.ns_a_cycle = ((unsigned __int128)(next.ns - last.ns) << CYCLE_SCALE_BITS) /
			  MAX(next.cycles - last.cycles, 1);
	bss->cycle_scales[!in_use] = next;
	__atomic_store_n(&bss->cycle_scale_in_use, !in_use, __ATOMIC_SEQ_CST);
}
