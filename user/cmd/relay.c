// SPDX-License-Identifier: MIT
#include "cmd/relay.h"

#include "proc/proc.h"

static bool drop_ended(struct target *target)
{
	size_t before = target->pids.len;
	struct proc_status status;

	for (size_t i = before; i--;)
		if (proc__status(target->pids.items[i], &status) || status.state == 'Z')
			target->pids.items[i] = target->pids.items[--target->pids.len];
	return target->pids.len < before;
}

void relay__end(struct relay *relay)
{
	run__stop(relay->current);
	if (relay->later.capture)
		capture__free(take(relay->later.capture));
	vec__free(&relay->opts.capture.target.pids);
	relay->current = relay->first;
}

int relay__start(struct relay *relay, const struct capture_opts *opts)
{
	struct run *first = relay->first;
	const struct target *target = &first->opts->capture.target;
	struct capture_opts *next = &relay->opts.capture;

	if (!target->command && first->capture)
		capture__free(take(first->capture));
	*next = *opts;
	next->launcher = first->capture;
	relay->later = (struct run){ &relay->opts, first->catalog, .filter = first->filter,
				     .summary = first->summary };
	relay->current = &relay->later;
	if (target->all || target->cgroup)
		return run__start_capture(relay->current);

	/* Not the pids that were given: their orphans are no one's descendants. */
	next->target = (struct target){ .no_follow = target->no_follow };
	vec__for_each(&first->summary->processes, process)
		if (!process->exited)
			vec__push(&next->target.pids, process->pid);
	/* One that ends while the programs load fails the start, which is tried without it. */
	for (drop_ended(&next->target); next->target.pids.len;) {
		int err = run__start_capture(relay->current);

		if (!err || !drop_ended(&next->target))
			return err;
	}
	relay->later.stopped = true;
	return 0;
}
