// SPDX-License-Identifier: MIT
/* The probes that keep a shadow stack. What becomes of its calls is up to other sources. */
#include "kernel/maps.h"
#include "shadow_state.h"
#include "sources/values/plan.h"

static enum probe_purpose purpose_of(const struct source_state *self, const struct plan *plan,
				     const struct probe_site *site)
{
	u8 role = site->meaning.role;

	return self->programs->config.patch && !plan->patch.obstacle &&
			       (role == ROLE_ENTER || role == ROLE_RETURN || role == ROLE_YIELD)
		       ? PROBES_OPCODES
		       : PROBES_CALLS;
}

static void add_probes(struct source_state *self, struct binary *binary, const struct plan *plan)
{
	value_plan__add_layout(self->programs, plan);
	if (!plan || !plan->source)
		return;
	vec__for_each(&plan->sites, site) {
		struct probe probe = { site->offset, site->semaphore, {} };

		probe.cookie.meaning = site->meaning;
		probe.cookie.stepped = !site->emulated;
		probe.cookie.detail = binary->number;
		binary__add_probe(binary, purpose_of(self, plan, site),
				  programs__get(self->programs, on_call_site), probe);
	}
}

static bool is_dead_frame(void *stream, const void *key, const void *value)
{
	return images__is_gone(stream, ((const struct spill_key *)key)->image);
}

static bool is_dead_call_stack(void *stream, const void *key, const void *value)
{
	return images__is_gone(stream, ((const struct call_stack_key *)key)->image);
}

static bool is_dead_generator(void *stream, const void *key, const void *value)
{
	return images__is_gone(stream, ((const struct paused_key *)key)->image);
}

/* A thread frees its own call stack as it exits, but not suspended generators and greenlets. */
static int sweep(struct source_state *self, u64 now)
{
	struct tracer_bpf *bpf = self->programs->bpf;
	int err;

	if (!self->stream->gone.len)
		return 0;
	err = bpf_map__visit(bpf->maps.paused, is_dead_generator, self->stream);
	if (err || !bpf->bss->call_stacks_suspended)
		return err;
	return bpf_map__visit(bpf->maps.spilled, is_dead_frame, self->stream)
		       ?: bpf_map__visit(bpf->maps.suspended, is_dead_call_stack, self->stream);
}

static bool choose(struct source_state *self, struct programs *programs)
{
	programs->uprobes |= self->opts->call_mode == CALLS_EXACT;
	if (programs->config.exact) {
		programs__pick(programs, on_call_site);
		return true;
	}
	bpf_map__set_max_entries(programs->bpf->maps.paused, 1);
	bpf_map__set_max_entries(programs->bpf->maps.spilled, 1);
	bpf_map__set_max_entries(programs->bpf->maps.suspended, 1);
	bpf_map__set_value_size(programs->bpf->maps.threads, sizeof(struct thread));
	return false;
}

const struct source call_probes_source = {
	.choose = choose,
	.add_probes = add_probes,
	.sweep = sweep,
};
