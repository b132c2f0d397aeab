// SPDX-License-Identifier: MIT
/* What top keeps of a capture, and the figures that it takes from that. */
#include <setjmp.h>
#include <stdarg.h>

#include "base/clock.h"
#include "tui/activity.h"
#include "tui/readings.h"

#include <cmocka.h>

#define INTERVALS 2
#define READY	  (500 * NS_PER_MS)

static const struct filter everything;
static struct catalog *catalog;
static struct activity *activity;
static function_ref work;

static void push(struct event event)
{
	assert_int_equal(sink__push(activity__sink(activity), &event), 0);
}

static void announce(u32 pid)
{
	push((struct event){ EVENT_PROCESS, pid, .process = { .command = "app", .version = "3" } });
}

static void sample(u32 pid, u32 tid, u64 weight_ms, bool idle)
{
	stack_ref stack = catalog__add_stack(catalog, &(struct frame){ work, 7 }, 1);

	push((struct event){ EVENT_SAMPLE, pid, tid, stack,
			     .sample = { weight_ms * NS_PER_MS, idle } });
}

/* The figures of the first row, in a scene cut after so many seconds. */
static struct metrics cut(u64 seconds, enum top_view view, size_t rows)
{
	cleanup(scene__free) struct scene *scene =
		activity__cut(activity, READY, seconds * NS_PER_SEC);
	scoped(readings__free) struct readings readings =
		readings__take(scene, &(struct query){ .view = view });

	assert_int_equal(readings.all.len, rows);
	return rows ? readings.all.items[0].metrics : (struct metrics){};
}

static int set_up(void **state)
{
	catalog = catalog__new();
	work = catalog__add_function(catalog, &(struct function){ "work", "", "", .line = 1 });
	activity = activity__new(INTERVALS, &everything);
	activity__begin(activity, catalog);
	push((struct event){ EVENT_START, .start = { .call_mode = CALLS_SAMPLED } });
	announce(1);
	return 0;
}

static int tear_down(void **state)
{
	sink__free(activity__sink(activity));
	catalog__free(catalog);
	return 0;
}

static void figures_age_out(void **state)
{
	sample(1, 1, 500, false);
	assert_int_equal(cut(1, VIEW_FUNCTIONS, 1).of[METRIC_SELF_SHARE], 5000);
	assert_int_equal(cut(2, VIEW_FUNCTIONS, 1).of[METRIC_SELF_SHARE], 2500);
	cut(3, VIEW_FUNCTIONS, 0);
}

static void the_time_before_attaching_does_not_count(void **state)
{
	push((struct event){ EVENT_PROCESS, 2, .ts = 400 * NS_PER_MS, .process.command = "app" });
	sample(2, 2, 600, false);
	assert_int_equal(cut(1, VIEW_FUNCTIONS, 1).of[METRIC_SELF_SHARE], SHARE_WHOLE);
}

static void a_reset_forgets_the_past(void **state)
{
	sample(1, 1, 900, false);
	cut(1, VIEW_FUNCTIONS, 1);
	activity__reset(activity);
	sample(1, 1, 100, false);
	assert_int_equal(cut(2, VIEW_FUNCTIONS, 1).of[METRIC_SELF_SHARE], 1000);
}

static void sleep_is_not_busy(void **state)
{
	struct metrics metrics;

	sample(1, 1, 100, false);
	sample(1, 1, 900, true);
	metrics = cut(1, VIEW_FUNCTIONS, 1);
	assert_int_equal(metrics.of[METRIC_SELF_SHARE], 1000);
	assert_int_equal(metrics.of[METRIC_TOTAL_SHARE], 1000);
	assert_int_equal(metrics.of[METRIC_IDLE_SHARE], 9000);
}

static void threads_add_up_to_their_process(void **state)
{
	sample(1, 1, 800, false);
	sample(1, 2, 600, false);
	assert_int_equal(cut(1, VIEW_PROCESSES, 1).of[METRIC_TOTAL_SHARE], 14000);
	assert_int_equal(cut(2, VIEW_THREADS, 2).of[METRIC_TOTAL_SHARE], 4000);
}

static void count_calls(u64 calls)
{
	struct profile *profile = activity__interval(activity);
	node_ref node = profile__child(profile, profile__root(profile, 1, 0)->node, work, 0);

	profile__add(profile, node, &(struct node_stats){ .calls = calls }, NULL);
}

static void rates_allow_for_the_part_of_a_gap_in_the_window(void **state)
{
	cut(1, VIEW_FUNCTIONS, 0);
	cut(2, VIEW_FUNCTIONS, 0);
	push((struct event){ EVENT_GAP, 1, .ts = 2500 * NS_PER_MS, .gap = { 2 * NS_PER_SEC } });
	count_calls(100);
	assert_int_equal(cut(3, VIEW_FUNCTIONS, 1).of[METRIC_RATE], 200 * 100);
	count_calls(50);
	assert_int_equal(cut(4, VIEW_FUNCTIONS, 1).of[METRIC_RATE], 100 * 100);
}

static void processes_that_exited_are_forgotten_with_their_figures(void **state)
{
	size_t size;

	sample(1, 1, 10, false);
	size = catalog__size(catalog);
	for (u32 pid = 2; pid <= 5000; pid++) {
		announce(pid);
		if (pid % 2)
			sample(pid, pid, 10, false);
		push((struct event){ EVENT_EXIT, pid, pid, .exit.last_thread = true });
	}
	cut(1, VIEW_PROCESSES, 2500);
	cut(2, VIEW_PROCESSES, 2500);
	cut(3, VIEW_PROCESSES, 1);
	assert_int_equal(catalog__size(catalog), size);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(figures_age_out),
		TEST(the_time_before_attaching_does_not_count),
		TEST(a_reset_forgets_the_past),
		TEST(sleep_is_not_busy),
		TEST(threads_add_up_to_their_process),
		TEST(rates_allow_for_the_part_of_a_gap_in_the_window),
		TEST(processes_that_exited_are_forgotten_with_their_figures),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
