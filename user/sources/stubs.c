// SPDX-License-Identifier: MIT
/* The programs behind --patch. Its calls go to the shadow stack, just as those of the probes do. */
#include "base/clock.h"
#include "base/error.h"
#include "kernel/features.h"
#include "sources/patterns.h"
#include "sources/source.h"

/* A tick takes in what a busy thread has not reported, so no call is later than a period. */
#define TICK_HZ	    999
#define LATENESS_NS (5 * NS_PER_MS)

#define BUSY_DESK_NS NS_PER_SEC

static void add_probes(struct source_state *self, struct binary *binary, const struct plan *plan)
{
	const struct operand *instruction = plan ? &plan->patch.instruction : NULL;
	struct extra_site gate = { .emulated = true };

	if (!plan || plan->patch.obstacle)
		return;
	gate.offset = plan->patch.gate_offset;
	gate.operand = (struct site_operand){ instruction->kind ? instruction->reg : NO_REG,
					      instruction->kind == OPERAND_FIELD,
					      (s32)instruction->value };
	binary__add_site(binary, PROBES_EVENTS, programs__get(self->programs, on_gate), &gate);
}

/* Has the sums of calls that the desks keep added to the tree: all, or those in the outboxes. */
static int clear_desks(struct source_state *self, bool wholly)
{
	struct bpf_program *program = programs__get(self->programs, clear_desks);
	u64 deadline = clock__now() + BUSY_DESK_NS;

	for (int index = 0; program && index >= 0;) {
		u64 arguments[] = { index, wholly };
		LIBBPF_OPTS(bpf_test_run_opts, run, .ctx_in = arguments,
			    .ctx_size_in = sizeof(arguments));

		if (bpf_prog_test_run_opts(bpf_program__fd(program), &run))
			return fail_errno("cannot collect the counts of calls");
		index = (int)run.retval + ((int)run.retval == index && clock__now() > deadline);
	}
	return 0;
}

static int tend(struct source_state *self, u64 now)
{
	return clear_desks(self, false);
}

static int complete_tree(struct source_state *self, u64 now)
{
	return clear_desks(self, true);
}

static int snapshot(struct source_state *self, struct profile *profile)
{
	return self->programs->bpf ? clear_desks(self, true) : 0; /* else it is over */
}

static bool choose(struct source_state *self, struct programs *programs)
{
	const struct capture_opts *opts = self->opts;

	if (!opts->patch || (opts->call_mode != CALLS_EXACT && !opts->watch))
		return false;
	programs->config.patch = true;
	programs__pick(programs, on_gate);
	if (opts->watch)
		return true;

	programs->config.batches = true;
	if (opts->filter && opts->filter->only.len && patterns__install(programs, opts->filter))
		programs->config.focus = arc4random() | 1; /* so no earlier tracer's marks count */
	programs__pick(programs, on_raw_syscall);
	programs__pick(programs, drain_at_switch);
	programs__pick(programs, drain_at_syscall);
	programs__pick(programs, drain_at_signal);
	if (opts->aggregate)
		programs__pick(programs, clear_desks);
	programs__expect(programs, TRAFFIC_BRISK);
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

const struct source stubs_source = {
	.choose = choose,
	.add_probes = add_probes,
	.tend = tend,
	.sweep = complete_tree,
	.finish = complete_tree,
	.snapshot = snapshot,
};
