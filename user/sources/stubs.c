// SPDX-License-Identifier: MIT
/* The programs behind --patch. Its calls go to the shadow stack, just as those of the probes do. */
#include "base/clock.h"
#include "kernel/features.h"
#include "sources/source.h"

/* A tick takes in what a busy thread has not reported, so its calls are late by a period at most.
 */
#define TICK_HZ	    999
#define LATENESS_NS (5 * NS_PER_MS)

static void add_probes(struct source_state *self, struct binary *binary, const struct plan *plan,
		       const char *path)
{
	if (plan && !plan->patch.obstacle)
		binary__add_probe(binary, PROBES_EVENTS, programs__get(self->programs, on_gate),
				  (struct probe){ .offset = plan->patch.gate_offset });
}

static bool choose(struct source_state *self, const struct capture_opts *opts,
		   struct programs *programs)
{
	if (!opts->patch || !programs->config.exact)
		return false;
	programs->config.patch = true;
	programs__pick(programs, on_gate);
	if (opts->watch)
		return true;

	programs->config.batches = true;
	programs__pick(programs, on_raw_syscall);
	programs__pick(programs, drain_at_switch);
	programs__pick(programs, drain_at_syscall);
	programs__pick(programs, drain_at_signal);
	bpf_map__set_max_entries(programs->bpf->maps.desks,
				 libbpf_num_possible_cpus() * DESKS_A_CPU);
	/* A batch may be taken in with interrupts off, and need hundreds of these. */
	bpf_map__set_map_flags(programs->bpf->maps.spilled, 0);
	bpf_map__set_map_flags(programs->bpf->maps.paused, 0);
	if (!features__sampling())
		programs->tick_hz = TICK_HZ;
	programs->lateness_ns = LATENESS_NS;
	return true;
}

const struct source stubs_source = { .choose = choose, .add_probes = add_probes };
