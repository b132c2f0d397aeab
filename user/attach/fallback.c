// SPDX-License-Identifier: MIT
#include "attach/fallback.h"

#include "attach/announce.h"
#include "base/alloc.h"
#include "base/error.h"
#include "kernel/parallel_load.h"
#include "kernel/timers.h"
#include "python/live/live.h"

#define JIT_REMEDY "start it with PYTHON_JIT=0"

int fallback__check_exact(const struct tracee *tracee)
{
	const struct plan *plan = tracee->python.interpreter->plan;
	enum probe_source source = tracee->all->opts->source;

	if (!source)
		source = py_version__since(&plan->version, 11) ? SOURCE_OPCODES : SOURCE_EVAL_LOOP;
	if (!plan->source)
		error__set("Python %s has no sites for call probes: %s", plan->version.text,
			   plan->rejected[source] ?: "none were found");
	else if (py_process__jit_enabled(&tracee->python))
		error__set("Python %s runs with its JIT on, and compiled code passes no call probe",
			   plan->version.text);
	else
		return 0;
	error__remedy(plan->source ? "use --sample, or " JIT_REMEDY : "use --sample");
	return -ENOTSUP;
}

/* Samples have no values to judge, and `crash` takes each for a thread of the dying process. */
static bool would_answer(const struct capture_opts *opts)
{
	return opts->call_mode == CALLS_EXACT && !opts->source && !opts->all_threads &&
	       !(opts->filter && value_request__judges(&opts->filter->values));
}

static int start_timers(struct tracees *all)
{
	struct tracer_bpf *bpf = all->programs->bpf;
	struct timers_opts opts = { bpf->progs.on_fallback_tick, FALLBACK_SAMPLE_HZ,
				    &bpf->bss->fallback_tick_ns, bpf->bss->counters };
	int err;

	if (all->fallback_timers)
		return 0;
	err = parallel_load__add(all->programs->load, &opts.program);
	if (err)
		return fail(err, "cannot load the BPF program for timers: %s", strerror(-err));
	return timers__start(&opts, &all->fallback_timers);
}

int fallback__sample(struct tracee *tracee)
{
	cleanup(free) char *reason = xstrdup(error__message());
	cleanup(free) char *note = NULL;
	int err;

	if (!would_answer(tracee->all->opts))
		return -ENOTSUP;
	err = start_timers(tracee->all);
	if (err)
		return fail_within(err, "%s; nor can it be sampled", reason);

	tracee->state.sampled = true;
	tracee->probed = false;
	tracee->state.interpreter = 0;
	/* The calls that are under way will not be seen to end. */
	tracee->state.found_ns = 0;
	note = xasprintf("pid %u is sampled at %u Hz, and its calls are not counted: %s%s",
			 tracee->python.pid, FALLBACK_SAMPLE_HZ, reason,
			 tracee->python.interpreter->plan->source ? "; for exact calls, " JIT_REMEDY
								  : "");
	announce__note(tracee, note);
	return 0;
}
