// SPDX-License-Identifier: MIT
#include "kernel/calibrate.h"

#include <fcntl.h>

#include "arch/arch.h"
#include "base/clock.h"
#include "base/error.h"
#include "kernel/watchpoints.h"
#include "proc/maps.h"

#define ROUNDS 5
#define CALLS  100

static void add_probe(struct probe_set *set, const mapping_list *maps, void (*function)(void))
{
	u64 address = (uintptr_t)function;

	vec__for_each(maps, mapping)
		if (address >= mapping->start && address < mapping->end)
			vec__push(&set->probes, (struct probe){ .offset = address - mapping->start +
									  mapping->offset });
}

static double time_calls(void (*function)(void))
{
	u64 best = UINT64_MAX;

	for (int round = 0; round < ROUNDS; round++) {
		u64 start = clock__now(), took;

		for (int i = 0; i < CALLS; i++)
			function();
		took = clock__now() - start;
		best = MIN(best, took);
	}
	return (double)best / CALLS;
}

static volatile u32 watched;

static void touch_watched(void)
{
	watched = 0;
}

double calibrate__watchpoint(void)
{
	cleanup(close) int watchpoint = watchpoint__open_own(&watched);

	return watchpoint < 0 ? 0 : time_calls(touch_watched);
}

int calibrate(struct bpf_program *program, struct link_closer *link_closer,
	      struct probe_price *price)
{
	cleanup(close) int self = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
	scoped(maps__free) mapping_list maps = {};
	struct probe_set set = { .program = program };
	link_list links = {};
	int err = self < 0 ? fail_errno("cannot open /proc/self/exe") : maps__read(getpid(), &maps);

	if (err)
		return err;
	add_probe(&set, &maps, arch__emulated);
	add_probe(&set, &maps, arch__stepped);
	err = probe_set__attach(
		&set, self, (struct probe_owner){ .pid = getpid(), .thread = getpid() }, &links);
	if (!err) {
		price->hit_ns = time_calls(arch__emulated);
		price->step_ns = time_calls(arch__stepped) - price->hit_ns;
	}
	link_closer__add(link_closer, &links);
	vec__free(&set.probes);
	return err;
}
