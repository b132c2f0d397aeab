// SPDX-License-Identifier: MIT
#include <signal.h>

#include "base/clock.h"
#include "story.h"
#include "view/tree.h"

#define HEADER "# DURATION     TID      FUNCTION\n"

static void begin(struct story *story, enum libcalls libcalls)
{
	story__into(story, NULL,
		    tree__new(story->catalog, &(struct tree_opts){ .libcalls = libcalls },
			      &story->out));
	story__tell(story, "start");
}

static void check(struct story *story, enum libcalls libcalls, const char *words,
		  const char *expected)
{
	begin(story, libcalls);
	story__tell(story, words);
	story__tell(story, "end");
	assert_string_equal(story__printed(story), expected);
}

static void a_child_runs_while_its_parent_waits(void **state)
{
	check(*state, LIBCALLS_FOLD,
	      "top( main( lib.loads( lib.decode( +12 ) ) fork:2 out #2 ^top( ^main( work( feed( +3 ) +17 ) ) exit +5000 #1 in ) )",
	      HEADER "            [      1] | top() {\n"
		     "            [      1] |   main() {\n"
		     "  12.000 us [      1] |     lib.loads();\n"
		     "            [      1] |     /* linux:task-new (pid=2) */\n"
		     "            [      1] |     /* linux:sched-out */\n"
		     "            [      2] |     work() {\n"
		     "   3.000 us [      2] |       feed();\n"
		     "  20.000 us [      2] |     } /* work */\n"
		     "            [      2] |   } /* main */\n"
		     "            [      2] | /* linux:task-exit */\n"
		     "   5.020 ms [      1] |     /* linux:sched-in */ /* sleep */\n"
		     "   5.032 ms [      1] |   } /* main */\n"
		     "   5.032 ms [      1] | } /* top */\n");
}

static void a_leaf_is_one_line_among_other_threads(void **state)
{
	check(*state, LIBCALLS_NEST, "a( #1.2 b( +1 ) #1 ) out! +2 in",
	      HEADER "   1.000 us [      2] | b();\n"
		     "   1.000 us [      1] | a();\n"
		     "   2.000 us [      1] | /* linux:schedule (pre-empted) */\n");
}

static void durations_are_never_invented(void **state)
{
	check(*state, LIBCALLS_FOLD, "?a( *g( +1 )y b( +2 c( )x +9 lost =1 gap ) d( +2000000",
	      HEADER "            [      1] | a() { /* already running */\n"
		     "   1.000 us [      1] |   g(); /* resumed, yield */\n"
		     "            [      1] |   b() {\n"
		     "   0.000 us [      1] |     c(); /* exception */\n"
		     "            [      1] |     /* lost 3 events: the buffer was full */\n"
		     "   1.000 ms [      1] |     /* gap, calls were not traced: over budget */\n"
		     ">  2.000 us [      1] |   } /* b */ /* end not seen */\n"
		     "            [      1] | } /* a */\n"
		     ">  0.000 us [      1] | d(); /* end not seen */\n");
}

#define LIBRARY_CALLS \
	"importlib.boot( lib.site( out in ) ) a( lib.map( lib.each( out! in b( ) ) ) ) out! in"

static void libraries_and_start_up_are_folded(void **state)
{
	check(*state, LIBCALLS_FOLD, LIBRARY_CALLS,
	      HEADER "            [      1] | a() {\n"
		     "            [      1] |   lib.map() {\n"
		     "   0.000 us [      1] |     b();\n"
		     "   0.000 us [      1] |   } /* lib.map */\n"
		     "   0.000 us [      1] | } /* a */\n");
	check(*state, LIBCALLS_NONE, LIBRARY_CALLS,
	      HEADER "            [      1] | a() {\n"
		     "   0.000 us [      1] |   b();\n"
		     "   0.000 us [      1] | } /* a */\n");
	check(*state, LIBCALLS_NEST, "importlib.boot( lib.site( ) )",
	      HEADER "            [      1] | importlib.boot() {\n"
		     "   0.000 us [      1] |   lib.site();\n"
		     "   0.000 us [      1] | } /* importlib.boot */\n");
	check(*state, LIBCALLS_FOLD, "lib.serve( lib.load( importlib.find( lib.x( ) ) ) )",
	      HEADER "            [      1] | lib.serve() {\n"
		     "            [      1] |   lib.load() {\n"
		     "   0.000 us [      1] |     importlib.find();\n"
		     "   0.000 us [      1] |   } /* lib.load */\n"
		     "   0.000 us [      1] | } /* lib.serve */\n");
}

static void greenlet_switches_are_announced(void **state)
{
	check(*state, LIBCALLS_FOLD, "a( ~5 b( +1 ) ~1 ) ~6 c( )",
	      HEADER "            [      1] | a() {\n"
		     "            [      1] | /* python:switch to stack 5 */\n"
		     "   1.000 us [      1] | b();\n"
		     "            [      1] |   /* python:switch to stack 1 (in a) */\n"
		     "   1.000 us [      1] | } /* a */\n"
		     "   0.000 us [      1] | c();\n");
}

static void held_lines_show_when_time_passes(void **state)
{
	struct story *story = *state;

	begin(story, LIBCALLS_FOLD);
	story__tell(story, "a( #1.2 b( out");
	assert_int_equal(sink__flush(story->first, story->now + NS_PER_MS), 0);
	assert_string_equal(story__printed(story), HEADER "            [      2] | b() {\n");
	assert_int_equal(sink__flush(story->first, story->now + NS_PER_SEC), 0);
	assert_string_equal(story__printed(story),
			    "            [      2] |   /* linux:sched-out */\n"
			    "            [      1] | a() {\n");
}

static void a_slow_import_is_one_line_and_context_shows_at_once(void **state)
{
	struct story *story = *state;

	begin(story, LIBCALLS_FOLD);
	story__tell(story, "a( importlib.find( +500000 #1.2 ?b(");
	assert_int_equal(sink__flush(story->first, story->now + 1), 0);
	story__tell(story, "#1 )");
	assert_int_equal(sink__flush(story->first, story->now), 0);
	assert_string_equal(story__printed(story),
			    HEADER "            [      1] | a() {\n"
				   "            [      2] | b() { /* already running */\n"
				   " 500.000 ms [      1] |   importlib.find();\n");
}

static void events_nest_under_their_function(void **state)
{
	struct story *story = *state;
	stack_ref stack = story__stack(story, "a");

	begin(story, LIBCALLS_FOLD);
	story__tell(story, "a(");
	story__push(story, (struct event){ EVENT_SYSCALL, .stack = stack,
					   .syscall = { "openat", "x\n", -ENOENT, 1500 } });
	story__push(story, (struct event){ EVENT_GIL_WAIT,
					   .gil = { 5000, 2, story__stack(story, "hog lib.f") } });
	story__push(story, (struct event){ EVENT_GC, .gc = { 100, 2, 40 } });
	story__push(story,
		    (struct event){ EVENT_IMPORT, .import = { "json", 0, 9000, 2500, false } });
	story__push(story, (struct event){ EVENT_EXCEPTION, .exception = { "KeyError" } });
	story__push(story, (struct event){ EVENT_SCHED_IN,
					   .sched = { 0, WAIT_LOCK, 2, 9000000, 2000000 } });
	story__push(story,
		    (struct event){ EVENT_CRASH, .stack = stack, .crash = { SIGSEGV, 16, false } });
	story__push(story, (struct event){ EVENT_EXIT, .exit = { 0, SIGSEGV, true } });
	story__tell(story, "end");
	assert_string_equal(
		story__printed(story), HEADER
		"            [      1] | a() {\n"
		"   1.500 us [      1] |   /* syscall:openat(x\\n) = -ENOENT */\n"
		"   5.000 us [      1] |   /* python:gil-wait (held by 2 in hog) */\n"
		"   0.100 us [      1] |   /* python:gc (generation 2) collected 40 */\n"
		"   9.000 us [      1] |   /* python:import json (2.5 us compiling) */\n"
		"            [      1] |   /* python:exception KeyError */\n"
		"   9.000 ms [      1] |   /* linux:schedule */ /* lock, woken by 2, runnable for 2 ms */\n"
		"            [      1] |   /* crash: SIGSEGV at address 0x10 */\n"
		"            [      1] |     at a (app.py:10)\n"
		">  0.000 us [      1] | } /* a */ /* end not seen */\n"
		"            [      1] | /* linux:task-exit */ /* killed by SIGSEGV */\n");
}

static void without_calls_events_bring_their_stack(void **state)
{
	struct story *story = *state;

	begin(story, LIBCALLS_FOLD);
	story__push(story, (struct event){ EVENT_START, .start.call_mode = CALLS_NONE });
	story__push(story, (struct event){ EVENT_SYSCALL,
					   .stack = story__stack(story, "a lib.save lib.sync"),
					   .syscall = { "fsync", "ckpt.bin", 0, 1000 } });
	story__tell(story, "end");
	assert_string_equal(story__printed(story),
			    HEADER "   1.000 us [      1] | /* syscall:fsync(ckpt.bin) = 0 */\n"
				   "            [      1] |   at lib.save (lib.py:11)\n"
				   "            [      1] |   at a (app.py:10)\n");
}

static void only_the_view_steers_the_terminal(void **state)
{
	struct story *story = *state;

	story->out.color = story->out.srcline = true;
	check(story, LIBCALLS_FOLD, "\033[2J( +1000 )",
	      "\033[1m# DURATION     TID      FUNCTION\033[0m\n"
	      "\033[33m   1.000 ms\033[0m [      1] | \033[1m\\x1b[2J\033[0m(); \033[2m/* app.py:7 */\033[0m\n");
}

static void any_stream_closes_all_its_braces(void **state)
{
	struct story *story = *state;
	long opened = 0, closed = 0;

	begin(story, LIBCALLS_FOLD);
	story__ramble(story);
	for (const char *c = story__printed(story); *c; c++) {
		opened += *c == '{';
		closed += *c == '}';
	}
	assert_true(opened > 1000);
	assert_int_equal(opened, closed);
}

static void write_errors_travel_up(void **state)
{
	struct story *story = *state;
	cleanup(fclose) FILE *full = fopen("/dev/full", "we");
	scoped(output__free) struct output out = { .file = full };

	story__into(story, NULL, tree__new(story->catalog, &(struct tree_opts){}, &out));
	story__tell(story, "a( )");
	assert_int_equal(sink__flush(story->first, story->now), -ENOSPC);
	assert_int_equal(sink__push(story->first, &(struct event){ .kind = EVENT_END }), -ENOSPC);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		story__test(a_child_runs_while_its_parent_waits),
		story__test(a_leaf_is_one_line_among_other_threads),
		story__test(durations_are_never_invented),
		story__test(libraries_and_start_up_are_folded),
		story__test(greenlet_switches_are_announced),
		story__test(held_lines_show_when_time_passes),
		story__test(a_slow_import_is_one_line_and_context_shows_at_once),
		story__test(events_nest_under_their_function),
		story__test(without_calls_events_bring_their_stack),
		story__test(only_the_view_steers_the_terminal),
		story__test(any_stream_closes_all_its_braces),
		story__test(write_errors_travel_up),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
