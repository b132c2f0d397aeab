// SPDX-License-Identifier: MIT
#include "attach/tracee.h"

#include "base/alloc.h"

struct tracee *tracee__new(struct tracees *all, u32 pid, u32 image, u64 born_ns)
{
	struct tracee *tracee = xnew(struct tracee);

	*tracee = (struct tracee){ all, image, .python.pid = pid, .patching.memory = -1,
				   .born_ns = born_ns };
	hashmap__slot(&all->by_image, image)->pointer = tracee;
	return tracee;
}

bool tracee__is_current(const struct tracee *tracee, struct process *process)
{
	return !bpf_map_lookup_elem(bpf_map__fd(tracee->all->programs->bpf->maps.processes),
				    &tracee->python.pid, process) &&
	       process->image == tracee->image;
}

void tracee__detach_calls(struct tracee *tracee)
{
	link_closer__add(tracee->all->binaries.link_closer, &tracee->opcode_links);
	link_closer__add(tracee->all->binaries.link_closer, &tracee->call_links);
}

void tracee__detach(struct tracee *tracee)
{
	tracee__detach_calls(tracee);
	link_closer__add(tracee->all->binaries.link_closer, &tracee->other_links);
}

void tracee__free(struct tracee *tracee)
{
	hashmap__remove(&tracee->all->by_image, tracee->image);
	tracee__detach(tracee);
	vec__for_each(&tracee->binaries, binary)
		binaries__put(&tracee->all->binaries, *binary);
	vec__free(&tracee->binaries);
	close_guard(&tracee->patching.memory);
	py_process__release(&tracee->python);
	free(tracee);
}

const char *tracee__method(const struct tracee *tracee)
{
	const struct capture_opts *opts = tracee->all->opts;

	if (tracee->state.sampled || opts->call_mode == CALLS_SAMPLED)
		return METHOD_SAMPLING;
	if (tracee->state.patch)
		return "patch";
	if (opts->call_mode == CALLS_EXACT)
		return probe_source__name(tracee->python.interpreter->plan->source);
	return opts->watch ? "watching" : "events";
}
