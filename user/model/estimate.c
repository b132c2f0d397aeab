// SPDX-License-Identifier: MIT
/*
 * A probed call costs many times what a small function does, so subtracting its price would leave
 * mostly the error of that price. Ticks decide instead: a node's own where it has enough, then
 * those of its peers, whose calls take about as long, and the price only where both are few.
 */
#include "model/estimate.h"

#include <math.h>

#include "base/alloc.h"
#include "base/clock.h"

/* What is expected of a node weighs as much as so many of its ticks; likewise for peers. */
#define PRIOR_TICKS 2.0

/* So many ticks are enough to say what work a thread was preempted for. */
#define WORK_TICKS 64.0

/* The smallest function is expected to own this share of its measured time. */
#define MIN_OWN_SHARE 0.1

/* Two groups of peers to each doubling of the time per call. */
#define NR_PEER_GROUPS 64

/* In nanoseconds, like all times here. */
struct tally {
	double own, probes;
};

/* One node, without what it called. */
struct subject {
	double calls; /* a call's two traps are half the caller's time and half its own */
	double running, waiting;
	u64 off_cpu_ns;	    /* as its figures have it, without the waits that a stream leaves out */
	double unexplained; /* neither running nor known to wait, as in a suspended greenlet */
	struct tally ticks, *peers;
};

struct estimator {
	struct profile *profile;
	double period, call_price, residue;
	struct subject *subjects;
	/* First calls are apart, since the probe has to learn their names. */
	struct tally first_calls[NR_PEER_GROUPS], later_calls[NR_PEER_GROUPS];
};

static struct tally ticks_of(const struct node *node, enum evidence_kind kind)
{
	struct ticks ticks = node->evidence ? node->evidence[kind].ticks : (struct ticks){};

	return (struct tally){ (double)ticks.own_ns, (double)ticks.probe_ns };
}

static double wait_of(const struct node *node, enum evidence_kind kind)
{
	return node->evidence ? (double)node->evidence[kind].wait_ns : 0;
}

static double tally__sum(struct tally tally)
{
	return tally.own + tally.probes;
}

static void tally__add(struct tally *sum, struct tally tally, double weight)
{
	sum->own += weight * tally.own;
	sum->probes += weight * tally.probes;
}

/* Whether neither chance nor a virtual machine's host explains that a time is so much shorter. */
static bool is_far_below(const struct estimator *estimator, double time, double other)
{
	return 1.5 * time + 3 * sqrt(time * estimator->period) + 4 * estimator->period < other;
}

/* The part of a time that its ticks speak for. In the rest nothing ran that was traced. */
static double covered(const struct estimator *estimator, double time, struct tally ticks)
{
	return is_far_below(estimator, tally__sum(ticks), time) ? tally__sum(ticks) : time;
}

/* The share of ticks outside the probes, drawn towards what is expected if they are few. */
static double own_share(const struct estimator *estimator, struct tally ticks, double expected)
{
	double prior = PRIOR_TICKS * estimator->period;

	return (prior * expected + ticks.own) / (prior + tally__sum(ticks));
}

/*
 * The share of a time that would be left without the tracer, from the share outside its probes.
 * Code runs slower after a trap, by the residue at most, since there is only so much to warm up.
 */
static double net_share(const struct estimator *estimator, double own)
{
	return own > 0 ? own * own / (own + estimator->residue * (1 - own)) : 0;
}

/* Takes a part out of a time, or as much of it as is left. */
static double take_part(double *left, double part)
{
	part = MIN(part, *left);
	*left -= part;
	return part;
}

/* Its callees have been described. */
static void describe(struct estimator *estimator, node_ref ref)
{
	const struct node *node = profile__node(estimator->profile, ref);
	struct subject *subject = &estimator->subjects[ref];
	struct subject *caller = &estimator->subjects[node->parent];
	struct node_stats self = profile__self(estimator->profile, ref);
	double calls = ((double)self.calls + (double)self.resumes) / 2,
	       left = (double)self.total_ns;
	double waits = 0, ticked;

	subject->calls += calls;
	caller->calls += calls;
	for (int kind = 0; kind < NR_EVIDENCE_KINDS; kind++)
		waits += wait_of(node, kind);
	subject->off_cpu_ns = self.off_cpu_ns;
	subject->waiting = take_part(&left, MAX((double)self.off_cpu_ns, waits));
	take_part(&left, ticks_of(node, EVIDENCE_HELD).probes);

	/* Calls that -t left out are the caller's time, and so are their ticks. */
	tally__add(&subject->ticks, ticks_of(node, EVIDENCE_RUNNING), 1);
	ticked = tally__sum(subject->ticks);
	if (is_far_below(estimator, left, ticked))
		tally__add(&caller->ticks, subject->ticks, 1 - left / ticked);
	subject->running = covered(estimator, left, subject->ticks);
	subject->unexplained = left - subject->running;
}

/* No node outweighs a few others. */
static void join_peers(struct estimator *estimator, struct subject *subject)
{
	struct tally *groups = subject->calls < 2 ? estimator->first_calls : estimator->later_calls;
	double per_call = subject->running / MAX(subject->calls, 0.5);
	double prior = PRIOR_TICKS * estimator->period;

	subject->peers = &groups[MIN((int)(2 * log2(per_call + 1)), NR_PEER_GROUPS - 1)];
	tally__add(subject->peers, subject->ticks, prior / (prior + subject->running));
}

static double own_share_of(const struct estimator *estimator, const struct subject *subject)
{
	double priced = 1 - subject->calls * estimator->call_price / MAX(subject->running, 1);

	return own_share(estimator, subject->ticks,
			 own_share(estimator, *subject->peers, MAX(priced, MIN_OWN_SHARE)));
}

/* Adds what is left of a time. Peers err together, so a short node counts as half a tick. */
static void add_scaled(struct net_time *net, double time, double share, double own, double ticks)
{
	double gain = own > 0 ? time * share / own : 0;

	net->total_ns += (u64)(time * share);
	net->variance += gain * gain * own * (1 - own) / MAX(ticks, 0.5);
}

/* What is left of the wait for traced code, which shrinks as that code does. */
static void add_behind(const struct estimator *estimator, struct net_time *net, double wait,
		       struct tally ahead)
{
	double own = tally__sum(ahead) ? ahead.own / tally__sum(ahead) : 0;

	add_scaled(net, wait, net_share(estimator, own), own,
		   tally__sum(ahead) / estimator->period);
}

/*
 * A thread is preempted in proportion to its work. A node that waited longer than it ran is only
 * where that fell, as in the short calls that -t keeps for it. Its caller's ticks make up the rest.
 */
static void add_preempted(const struct estimator *estimator, struct net_time *net, double wait,
			  node_ref ref)
{
	const struct subject *subject = &estimator->subjects[ref];
	node_ref caller = profile__node(estimator->profile, ref)->parent;
	struct tally around = estimator->subjects[caller].ticks;
	double lacking = MIN(wait, WORK_TICKS * estimator->period) - tally__sum(subject->ticks);
	double borrowed = MAX(MIN(lacking, tally__sum(around)), 0);
	double own = own_share_of(estimator, subject);

	if (borrowed > 0) {
		struct tally work = subject->ticks;

		tally__add(&work, around, borrowed / tally__sum(around));
		own = own_share(estimator, work, own);
	}
	add_scaled(net, wait, net_share(estimator, own), own,
		   (subject->running + borrowed) / estimator->period);
}

/*
 * The node's own part. Threads take turns at the GIL until either is done, so that wait shrinks by
 * the mean of what its work and theirs do.
 */
static struct net_time conclude(const struct estimator *estimator, node_ref ref)
{
	const struct node *node = profile__node(estimator->profile, ref);
	const struct subject *subject = &estimator->subjects[ref];
	struct tally rivals = ticks_of(node, EVIDENCE_GIL), ahead = ticks_of(node, EVIDENCE_BEHIND);
	double own = own_share_of(estimator, subject), share = net_share(estimator, own);
	double gil_share = sqrt(share * net_share(estimator, own_share(estimator, rivals, own)));
	double ticks = subject->running / estimator->period, left = subject->waiting;
	struct net_time net = {};

	take_part(&left, wait_of(node, EVIDENCE_HELD));
	add_preempted(estimator, &net, take_part(&left, wait_of(node, EVIDENCE_PREEMPTED)), ref);
	add_scaled(&net, take_part(&left, wait_of(node, EVIDENCE_GIL)), gil_share, sqrt(own),
		   ticks);
	add_behind(estimator, &net,
		   take_part(&left, covered(estimator, wait_of(node, EVIDENCE_BEHIND), ahead)),
		   ahead);
	net.total_ns += (u64)left;
	net.off_cpu_ns = MIN(net.total_ns, subject->off_cpu_ns);
	add_scaled(&net, subject->running, share, own, ticks);
	net.total_ns += (u64)subject->unexplained;
	return net;
}

/* A process that had to be sampled has paid for no probes. */
static struct net_time as_sampled(const struct profile *profile, node_ref ref)
{
	struct node_stats self = profile__self(profile, ref);

	return (struct net_time){ self.total_ns, self.off_cpu_ns,
				  (double)self.total_ns * NS_PER_SEC / FALLBACK_SAMPLE_HZ };
}

void profile__estimate(struct profile *profile, const struct pricing *pricing)
{
	struct estimator estimator = {
		.profile = profile,
		.period = (double)NS_PER_SEC / MAX(pricing->tick_hz, 1),
		.call_price = pricing->call_ns,
		.residue = pricing->residue_permille / 1000.0,
	};
	cleanup(free) struct subject *subjects = NULL;

	if (!pricing->tick_hz || profile->mode != CALLS_EXACT)
		return;
	profile->times = TIMES_BOTH;
	estimator.subjects = subjects = xcalloc(profile->nodes.len, sizeof(*subjects));
	for (node_ref ref = profile->nodes.len; --ref;) {
		profile__node(profile, ref)->stats.net = (struct net_time){};
		if (!profile__node(profile, ref)->parent ||
		    profile__node(profile, ref)->stats.samples)
			continue;
		describe(&estimator, ref);
		join_peers(&estimator, &subjects[ref]);
	}
	for (node_ref ref = profile->nodes.len; --ref;) {
		struct node *node = profile__node(profile, ref);

		if (!node->parent)
			continue;
		net_time__add(&node->stats.net, node->stats.samples ? as_sampled(profile, ref)
								    : conclude(&estimator, ref));
		net_time__add(&profile__node(profile, node->parent)->stats.net, node->stats.net);
	}
}

void profile__prefer_net(struct profile *profile)
{
	if (profile->times != TIMES_BOTH)
		return;
	profile->times = TIMES_NET;
	vec__for_each(&profile->nodes, node) {
		node->stats.total_ns = node->stats.net.total_ns;
		node->stats.off_cpu_ns = node->stats.net.off_cpu_ns;
	}
}
