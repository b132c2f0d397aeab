// SPDX-License-Identifier: MIT
#include "cmd/relay.h"

#include "base/alloc.h"
#include "base/error.h"
#include "proc/proc.h"

struct leg {
	struct run run;
	struct run_opts opts;
};

/* Not the pids that were given: some may be gone, and their orphans are no one's descendants. */
static struct target survivors(const struct run *first)
{
	struct target target = { .no_follow = first->opts->capture.target.no_follow };
	struct proc_status status;

	vec__for_each(&first->summary->processes, process)
		if (!process->exited && !proc__status(process->pid, &status) && status.state != 'Z')
			vec__push(&target.pids, process->pid);
	return target;
}

struct run *relay__prepare(struct relay *relay, const struct capture_opts *opts)
{
	const struct target *target = &relay->first->opts->capture.target;
	struct leg *leg = xnew(struct leg);

	run__stop(relay->current);
	leg->opts = (struct run_opts){ .capture = *opts, .filter = relay->first->opts->filter };
	leg->opts.capture.target =
		target->all || target->cgroup ? *target : survivors(relay->first);
	leg->opts.capture.launcher = target->command ? relay->first->capture : NULL;
	leg->run = (struct run){
		.opts = &leg->opts,
		.catalog = catalog__new(),
		.filter = relay->first->filter,
		.unpaired = true,
	};
	return &leg->run;
}

void relay__end(struct relay *relay)
{
	struct leg *leg;

	if (relay->current == relay->first)
		return;
	leg = container_of(relay->current, struct leg, run);
	run__stop(&leg->run);
	leg->run.sink = NULL; /* it is the first run's */
	run__free(&leg->run);
	vec__free(&leg->opts.capture.target.pids);
	free(leg);
	relay->current = relay->first;
}

int relay__start(struct relay *relay, struct run *next)
{
	struct run *first = relay->first;

	relay__end(relay);
	if (first->capture && !first->opts->capture.target.command)
		capture__free(take(first->capture));
	relay->current = next;
	first->relayed = true;
	if (!target__is_given(&next->opts->capture.target))
		return fail(-ESRCH, "the processes have ended");
	return run__start(next, &first->summary->sink);
}
