// SPDX-License-Identifier: MIT
/* Net times, from evidence that a known program would leave. */
#include "base/clock.h"
#include "model/estimate.h"
#include "model/flat.h"
#include "story.h"

#define MS NS_PER_MS

static const struct pricing no_residue = { .tick_hz = 1000, .call_ns = 3000 };

static node_ref add(struct story *story, struct profile *profile, node_ref parent, const char *name,
		    struct node_stats stats)
{
	node_ref ref = profile__child(profile, parent ?: profile__root(profile, 1, 0)->node,
				      story__function(story, name), 0);

	profile__add(profile, ref, &stats, NULL);
	return ref;
}

static void see(struct profile *profile, node_ref ref, enum evidence_kind kind, u64 own_ms,
		u64 probe_ms, u64 wait_ms)
{
	profile__add_evidence(profile, ref, kind,
			      &(struct evidence){ { own_ms * MS, probe_ms * MS }, wait_ms * MS });
}

static struct net_time net_of(const struct profile *profile, node_ref ref)
{
	return profile__node(profile, ref)->stats.net;
}

#define assert_about(ns, ms) assert_in_range(ns, (ms)*MS / 100 * 95, (ms)*MS / 100 * 105)

#define EXACT_PROFILE(name)                           \
	cleanup(profile__free) struct profile *name = \
		profile__new(((struct story *)*state)->catalog)

static void ticks_overrule_a_wrong_price(void **state)
{
	EXACT_PROFILE(profile);
	node_ref loop =
		add(*state, profile, 0, "loop", (struct node_stats){ 1, .total_ns = 1500 * MS });
	node_ref tiny = add(*state, profile, loop, "tiny",
			    (struct node_stats){ 1000000, .total_ns = 700 * MS });

	see(profile, loop, EVIDENCE_RUNNING, 60, 740, 0);
	see(profile, tiny, EVIDENCE_RUNNING, 40, 660, 0);
	for (u32 call_ns = 100; call_ns <= 10000; call_ns *= 10) {
		profile__estimate(profile, &(struct pricing){ 1000, call_ns, 0 });
		assert_about(net_of(profile, loop).total_ns, 100);
		assert_about(net_of(profile, tiny).total_ns, 40);
		assert_false(net_time__is_vague(net_of(profile, tiny)));
	}
	assert_about(net_of(profile, profile->roots.items[0].node).total_ns, 100);
	assert_int_equal(profile__node(profile, loop)->stats.total_ns, 1500 * MS);
	profile__prefer_net(profile);
	assert_about(profile__self_ns(profile, loop), 60);
}

static void the_price_decides_where_no_tick_fell(void **state)
{
	EXACT_PROFILE(profile);
	node_ref once = add(*state, profile, 0, "once", (struct node_stats){ 1, .total_ns = MS });
	node_ref often =
		add(*state, profile, 0, "often", (struct node_stats){ 500, .total_ns = MS });

	profile__estimate(profile, &no_residue);
	assert_about(net_of(profile, once).total_ns, 1);
	assert_false(net_time__is_vague(net_of(profile, once)));
	assert_true(net_time__is_vague(net_of(profile, often)));

	profile__estimate(profile, &(struct pricing){ 1000, 20, 0 });
	assert_about(net_of(profile, often).total_ns, 1);
	assert_false(net_time__is_vague(net_of(profile, often)));
}

/* As in a real application, where nearly every node is shorter than a tick. */
static void short_nodes_add_up(void **state)
{
	EXACT_PROFILE(profile);
	node_ref top =
		add(*state, profile, 0, "top", (struct node_stats){ 1, .total_ns = 1000 * MS });

	for (int i = 0; i < 10000; i++) {
		char name[16];
		node_ref ref;

		snprintf(name, sizeof(name), "f%d", i);
		ref = add(*state, profile, top, name,
			  (struct node_stats){ 20, .total_ns = MS / 10 });
		see(profile, ref, EVIDENCE_RUNNING, i % 50 == 0, i % 10 == 0 && i % 50, 0);
	}
	profile__estimate(profile, &no_residue);
	assert_about(net_of(profile, top).total_ns, 200);
	assert_false(net_time__is_vague(net_of(profile, top)));
}

static void only_waits_that_the_tracer_lengthened_shrink(void **state)
{
	static const struct {
		enum evidence_kind kind;
		u64 own_ms, probe_ms, wait_ms, net_ms;
	} cases[] = {
		{ EVIDENCE_RUNNING, 0, 0, 0, 1000 }, /* a sleep */
		{ EVIDENCE_HELD, 0, 0, 1000, 0 },	{ EVIDENCE_PREEMPTED, 0, 0, 1000, 100 },
		{ EVIDENCE_GIL, 400, 600, 1000, 200 },	{ EVIDENCE_BEHIND, 400, 600, 1000, 400 },
		{ EVIDENCE_BEHIND, 0, 100, 1000, 900 }, /* for a thread that mostly slept */
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		EXACT_PROFILE(profile);
		node_ref f = add(
			*state, profile, 0, "f",
			(struct node_stats){ 1, .total_ns = 2000 * MS, .off_cpu_ns = 1000 * MS });

		see(profile, f, EVIDENCE_RUNNING, 100, 900, 0);
		see(profile, f, cases[i].kind, cases[i].own_ms, cases[i].probe_ms,
		    cases[i].wait_ms);
		profile__estimate(profile, &no_residue);
		assert_about(net_of(profile, f).off_cpu_ns, cases[i].net_ms);
		assert_about(net_of(profile, f).total_ns, cases[i].net_ms + 100);
	}
}

/* With -t, the calls of a small function that are left are those that were preempted. */
static void preemption_goes_by_the_work_around_a_short_node(void **state)
{
	EXACT_PROFILE(profile);
	node_ref loop =
		add(*state, profile, 0, "loop",
		    (struct node_stats){ 1, .total_ns = 1401 * MS, .off_cpu_ns = 400 * MS });
	node_ref tiny =
		add(*state, profile, loop, "tiny",
		    (struct node_stats){ 100, .total_ns = 401 * MS, .off_cpu_ns = 400 * MS });

	see(profile, loop, EVIDENCE_RUNNING, 100, 900, 0);
	see(profile, tiny, EVIDENCE_RUNNING, 1, 0, 0);
	see(profile, tiny, EVIDENCE_PREEMPTED, 0, 0, 400);
	profile__estimate(profile, &no_residue);
	assert_in_range(net_of(profile, loop).total_ns, 140 * MS, 160 * MS);
}

/* Under --no-sched, or in a suspended greenlet. */
static void time_without_ticks_is_a_wait(void **state)
{
	EXACT_PROFILE(profile);
	node_ref f = add(*state, profile, 0, "f", (struct node_stats){ 9, .total_ns = 1000 * MS });

	see(profile, f, EVIDENCE_RUNNING, 10, 90, 0);
	profile__estimate(profile, &no_residue);
	assert_about(net_of(profile, f).total_ns, 910);
}

static void recursion_is_counted_once(void **state)
{
	EXACT_PROFILE(profile);
	node_ref outer =
		add(*state, profile, 0, "f", (struct node_stats){ 1, .total_ns = 30 * MS });
	cleanup(flat__free) struct flat *flat = NULL;

	see(profile, outer, EVIDENCE_RUNNING, 10, 0, 0);
	see(profile,
	    add(*state, profile, outer, "f", (struct node_stats){ 1, .total_ns = 20 * MS }),
	    EVIDENCE_RUNNING, 20, 0, 0);
	profile__estimate(profile, &no_residue);
	flat = flat__new(profile, NULL);
	assert_about(flat->rows.items[0].stats.net.total_ns, 30);
	assert_about(flat->rows.items[0].self_net.total_ns, 30);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		story__test(ticks_overrule_a_wrong_price),
		story__test(the_price_decides_where_no_tick_fell),
		story__test(short_nodes_add_up),
		story__test(only_waits_that_the_tracer_lengthened_shrink),
		story__test(preemption_goes_by_the_work_around_a_short_node),
		story__test(time_without_ticks_is_a_wait),
		story__test(recursion_is_counted_once),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
