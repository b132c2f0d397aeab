// SPDX-License-Identifier: MIT
#include "attach/budget.h"

#include "attach/announce.h"
#include "attach/probes.h"
#include "base/clock.h"
#include "base/error.h"

/* The calibration runs hot, and leaves the probe early; a real one also keeps the shadow stack. */
#define REAL_TO_CALIBRATED 1.25

/* A watchpoint is calibrated without its program, which takes as long as so many probe hits. */
#define WATCHPOINT_PROGRAM_HITS 2

/* What an event costs in a stub and in its batch. Unlike a trap, that is much the same anywhere. */
#define BATCHED_NS 35.0

/* The most that can be saved up, and so the length of a window of tracing at full rate. */
#define MAX_CREDIT_NS (100.0 * NS_PER_MS)

/* A program that starts is held at each module that may define a watched function, but only once.
 */
#define FREE_HOLDS_NS NS_PER_SEC

#define PERIOD_NS NS_PER_SEC

#define HALF_SPEED    100 /* percent */
#define NOTICEABLE_NS (100.0 * NS_PER_MS)
#define CHEAPER_WAYS  "--sample, --max-overhead PCT and `watch` cost less"

double budget__overhead(const struct budget *budget)
{
	return clock__now() - budget->worst_ns < 3 * PERIOD_NS ? budget->worst : 0;
}

static const char *cheaper_ways(const struct tracee *tracee)
{
	return tracee->all->opts->patch || tracee->python.interpreter->plan->patch.obstacle
		       ? CHEAPER_WAYS
		       : "--patch, " CHEAPER_WAYS;
}

static void estimate(struct tracee *tracee, double cost_ns, u64 now)
{
	const struct capture_opts *opts = tracee->all->opts;
	bool advises = !opts->quiet && !opts->watch && opts->max_overhead <= 0;
	struct budget *budget = &tracee->all->budget;
	struct spending *spending = &tracee->spending;
	double elapsed = (double)(now - (spending->period_start_ns ?: tracee->born_ns)), percent;

	spending->period_cost_ns += cost_ns;
	if (advises && spending->period_cost_ns > MAX(elapsed / 2, NOTICEABLE_NS))
		budget->slowed = (struct slowed){ tracee->python.pid, cheaper_ways(tracee) };
	if (elapsed < PERIOD_NS)
		return;

	/* Beyond that the remainder is smaller than the error of the estimate. */
	percent = 100 * spending->period_cost_ns /
		  MAX(elapsed - spending->period_cost_ns, elapsed / 20);
	spending->period_start_ns = now;
	spending->period_cost_ns = 0;
	if (percent >= budget->worst || now - budget->worst_ns >= PERIOD_NS) {
		budget->worst = percent;
		budget->worst_ns = now;
	}
	if (percent <= HALF_SPEED || budget->warned || !advises)
		return;
	budget->warned = true;
	notify("pid %u runs at less than half speed under exact tracing; %s", tracee->python.pid,
	       cheaper_ways(tracee));
}

/* The share of the wall clock that the probes may take. */
static double allowed_share(const struct tracee *tracee)
{
	double percent = tracee->all->opts->max_overhead;

	return percent / (100 + percent);
}

static void pay(struct tracee *tracee, double cost_ns, u64 now)
{
	struct spending *spending = &tracee->spending;
	double earned = (double)(now - spending->settled_ns) * allowed_share(tracee);

	if (spending->credit_ns + earned >= MAX_CREDIT_NS && !spending->resume_ns)
		spending->burst = (struct burst){ .start_ns = now };
	else
		spending->burst.cost_ns += cost_ns;
	spending->credit_ns = MIN(spending->credit_ns + earned, MAX_CREDIT_NS) - cost_ns;
	spending->settled_ns = now;
	if (spending->credit_ns >= 0 && !spending->resume_ns)
		return;
	if (!spending->resume_ns)
		probes__lift(tracee, "the probes were lifted to stay within --max-overhead");
	spending->resume_ns =
		now + (u64)((MAX_CREDIT_NS - spending->credit_ns) / allowed_share(tracee));
}

void budget__charge(struct tracee *tracee, const struct probe_cost *cost)
{
	struct tracees *all = tracee->all;
	struct budget *budget = &all->budget;
	struct probe_price *price = &budget->price;
	double cost_ns;

	if (!budget->calibrated &&
	    calibrate(all->programs->bpf->progs.on_call_site, all->binaries.link_closer, price)) {
		error__prefix("the cost of the probes is not known, so no budget is kept");
		announce__note(tracee, error__message());
	}
	budget->calibrated = true;
	if (cost->watchpoint_hits && !price->watchpoint_ns)
		price->watchpoint_ns =
			calibrate__watchpoint() + WATCHPOINT_PROGRAM_HITS * price->hit_ns;
	cost_ns = (cost->hits * price->hit_ns + cost->watchpoint_hits * price->watchpoint_ns) *
			  REAL_TO_CALIBRATED +
		  cost->stepped * price->step_ns + cost->batched * BATCHED_NS;
	tracee->spending.held_ns += cost->held_ns;
	if (tracee->spending.held_ns > FREE_HOLDS_NS)
		cost_ns += cost->held_ns;
	estimate(tracee, cost_ns, clock__now());
	if (all->opts->max_overhead > 0 && !tracee->refused)
		pay(tracee, cost_ns, clock__now());
}

void budget__resume(struct tracee *tracee)
{
	tracee->spending.resume_ns = 0;
	tracee->spending.burst = (struct burst){ .start_ns = clock__now() };
	if (!tracee->suspended)
		probes__resume(tracee);
}
