// SPDX-License-Identifier: MIT
#include <string.h>

#include "base/clock.h"
#include "model/builder.h"
#include "model/flat.h"
#include "model/focus.h"
#include "story.h"

#define US NS_PER_US

static struct profile *build(struct story *story, const struct builder_opts *opts,
			     const char *words)
{
	struct profile *profile = profile__new(story->catalog);

	story__into(story, NULL, builder__new(profile, opts));
	story__tell(story, words);
	return profile;
}

static struct flat_row row_of(const struct profile *profile, const struct flat_opts *opts,
			      const char *name)
{
	cleanup(flat__free) struct flat *flat = flat__new(profile, opts);

	vec__for_each(&flat->rows, row)
		if (!strcmp(catalog__function(profile->catalog, row->function)->name, name))
			return *row;
	return (struct flat_row){};
}

static void recursion_is_counted_once(void **state)
{
	cleanup(profile__free) struct profile *profile =
		build(*state, NULL, "?main( f( +1 g( f( out +2 in ) +4 ) ) *f( +8 )y f( +16 end");
	struct flat_row f = row_of(profile, NULL, "f"), outer = row_of(profile, NULL, "main");

	assert_int_equal(f.stats.calls, 3);
	assert_int_equal(f.stats.resumes, 1);
	assert_int_equal(f.stats.total_ns, 31 * US);
	assert_int_equal(f.self_ns, 27 * US);
	assert_int_equal(f.stats.off_cpu_ns, 2 * US);
	assert_int_equal(f.self_off_cpu_ns, 2 * US);
	assert_int_equal(f.stats.min_ns, 2 * US);
	assert_int_equal(f.stats.max_ns, 7 * US);
	assert_int_equal(outer.stats.calls + outer.stats.max_ns + outer.self_ns, 0);
	assert_int_equal(outer.stats.total_ns, 31 * US);
}

static void processes_are_merged_or_kept_apart(void **state)
{
	cleanup(profile__free) struct profile *profile =
		build(*state, NULL, "f( +1 ) #1.2 f( +2 ) #3 f( +4 )");
	cleanup(flat__free) struct flat *apart =
		flat__new(profile, &(struct flat_opts){ .by_process = true });

	assert_int_equal(row_of(profile, NULL, "f").stats.total_ns, 7 * US);
	assert_int_equal(row_of(profile, &(struct flat_opts){ .pid = 1 }, "f").stats.total_ns,
			 3 * US);
	assert_int_equal(apart->rows.len, 2);
	assert_int_equal(apart->total_ns, 7 * US);
}

static void callers_and_callees_have_their_share(void **state)
{
	cleanup(profile__free) struct profile *profile =
		build(*state, NULL, "a( f( x( +1 ) +2 ) ) b( f( x( +4 ) ) x( +8 ) )");
	struct focus focus = { .function = story__function(*state, "f") };
	struct flat_opts callers = { .relation = FLAT_CALLERS, .of = focus.function };
	struct flat_opts callees = { .relation = FLAT_CALLEES, .of = focus.function };
	cleanup(profile__free) struct profile *above = focus__callers(&focus, profile);
	cleanup(profile__free) struct profile *below = focus__callees(&focus, profile);

	assert_int_equal(row_of(profile, &callers, "b").stats.total_ns, 4 * US);
	assert_int_equal(row_of(profile, &callees, "x").stats.total_ns, 5 * US);
	assert_int_equal(row_of(above, NULL, "a").stats.total_ns, 3 * US);
	assert_int_equal(row_of(below, NULL, "x").stats.total_ns, 5 * US);
}

static void sample(struct story *story, const char *stack, u64 ms, bool idle)
{
	story__push(story, (struct event){ EVENT_SAMPLE, .stack = story__stack(story, stack),
					   .sample = { ms * NS_PER_MS, idle } });
}

static struct profile *build_sampled(struct story *story, struct builder_opts opts)
{
	struct profile *profile = build(story, &opts, "");

	story__push(story, (struct event){ EVENT_START, .start = { .call_mode = CALLS_SAMPLED,
								   .sample_hz = 100 } });
	sample(story, "a f f", 10, false);
	sample(story, "a", 10, false);
	sample(story, "a nap", 25, true);
	sample(story, "a nap", 5, true);
	sample(story, "", 10, false);
	return profile;
}

static void samples_are_weighed_by_time(void **state)
{
	cleanup(profile__free) struct profile *all = build_sampled(*state, (struct builder_opts){});
	cleanup(profile__free) struct profile *busy =
		build_sampled(*state, (struct builder_opts){ .no_idle = true, .by_line = true });

	assert_int_equal(row_of(all, NULL, "a").stats.samples, 5);
	assert_int_equal(row_of(all, NULL, "a").self_samples, 1);
	assert_int_equal(row_of(all, NULL, "f").stats.samples, 1);
	assert_int_equal(row_of(all, NULL, "nap").stats.off_cpu_ns, 30 * NS_PER_MS);
	assert_int_equal(row_of(all, NULL, "<no Python frame>").self_samples, 1);
	assert_int_equal(row_of(busy, NULL, "a").stats.samples, 2);
	assert_int_equal(row_of(busy, &(struct flat_opts){ .by_line = true }, "f").line, 11);
}

/* Whatever lies around it, in any order, and also when histograms are merged. */
static void percentiles_are_within_a_thirtieth(void **state)
{
	assert_int_equal(latency__percentile(NULL, 50, 0, 0), 0);
	for (u64 ns = 3; ns < UINT64_MAX / 128; ns += ns / 97 + 1) {
		cleanup(free) struct latency *some = NULL;
		cleanup(free) struct latency *all = NULL;

		for (int i = 0; i < 49; i++) {
			latency__count(&some, 50 * ns);
			latency__count(&all, ns / 3);
		}
		latency__count(&some, ns);
		latency__add(&all, some);
		assert_in_range(latency__percentile(all, 50, ns / 3, 50 * ns), ns - ns / 30,
				ns + ns / 30);
		assert_int_equal(latency__percentile(all, 1, ns / 3, 50 * ns), ns / 3);
		assert_int_equal(latency__percentile(all, 100, ns / 3, 50 * ns), 50 * ns);
	}
}

static void a_builder_goes_on_in_another_profile(void **state)
{
	struct story *story = *state;
	cleanup(profile__free) struct profile *first = build(story, NULL, "a( b( +1 )");
	cleanup(profile__free) struct profile *second = profile__new(story->catalog);

	builder__switch(story->stages.items[0], second);
	story__tell(story, "b( +2 ) )");
	assert_int_equal(row_of(second, NULL, "b").stats.total_ns, 2 * US);
	profile__merge(first, second);
	assert_int_equal(row_of(first, NULL, "b").stats.calls, 2);
	assert_int_equal(profile__node(first, first->roots.items[0].node)->stats.total_ns, 3 * US);
}

static void a_profile_is_filtered_like_its_events(void **state)
{
	struct filter filter = { PATTERNS("b"), PATTERNS("n"), PATTERNS("h"), 2,
				 .min_duration_ns = 2 * US };
	cleanup(profile__free) struct profile *whole =
		build(*state, NULL, "a( b( h( c( d( +4 ) ) ) n( +8 ) s( +1 ) s( +1 ) c( +16 ) ) )");
	cleanup(profile__free) struct profile *profile = filter__profile(&filter, whole);
	cleanup(flat__free) struct flat *flat = flat__new(profile, NULL);

	assert_int_equal(flat->rows.len, 2);
	assert_int_equal(row_of(profile, NULL, "b").self_ns, 10 * US);
	assert_int_equal(row_of(profile, NULL, "c").self_ns, 20 * US);
}

static void depth_costs_no_stack(void **state)
{
	cleanup(profile__free) struct profile *profile = build(*state, NULL, "");

	for (int i = 0; i < 200000; i++)
		story__tell(*state, "f( +1");
	story__tell(*state, "end");
	profile__sort(profile);
	assert_int_equal(row_of(profile, NULL, "f").stats.total_ns, 200000 * US);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		story__test(recursion_is_counted_once),
		story__test(processes_are_merged_or_kept_apart),
		story__test(callers_and_callees_have_their_share),
		story__test(samples_are_weighed_by_time),
		story__test(percentiles_are_within_a_thirtieth),
		story__test(a_builder_goes_on_in_another_profile),
		story__test(a_profile_is_filtered_like_its_events),
		story__test(depth_costs_no_stack),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
