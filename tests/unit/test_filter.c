// SPDX-License-Identifier: MIT
#include "base/clock.h"
#include "story.h"

#define TREE "main( load( parse( +1 ) ) save( parse( +2 ) ) )"

/* Once, and twice over: the kernel or `record` may have filtered already. */
static void check(struct story *story, struct filter filter, const char *source,
		  const char *expected)
{
	story__into(story, &filter, story__echo(story));
	story__tell(story, source);
	assert_string_equal(story__printed(story), expected);

	story__add(story, story__echo(story));
	story__into(story, &filter, filter__new_stage(&filter, story->catalog, story->first));
	story__tell(story, source);
	assert_string_equal(story__printed(story), expected);
}

static bool matches(struct story *story, const char *pattern, const char *name)
{
	struct filter filter = { .only = PATTERNS(pattern) };

	return filter__verdict(&filter,
			       catalog__function(story->catalog, story__function(story, name)));
}

static void patterns_match_dotted_suffixes(void **state)
{
	assert_true(matches(*state, "load", "lib.db.load"));
	assert_true(matches(*state, "db.l*", "lib.db.load"));
	assert_true(matches(*state, "lib.*", "lib.db.load"));
	assert_true(matches(*state, "__main__.main", "main"));
	assert_true(matches(*state, "__main__.*", "Parser.feed"));
	assert_true(matches(*state, "f[int]", "f[int]"));
	assert_false(matches(*state, "load", "lib.reload"));
	assert_false(matches(*state, "db", "lib.db.load"));
	assert_false(matches(*state, "_*", "main"));
	assert_false(matches(*state, "*main*", "work"));
}

static void names_and_depth_select(void **state)
{
	check(*state, (struct filter){ .only = PATTERNS("save") }, TREE, "save( parse( )2 )2 ");
	check(*state, (struct filter){ .drop = PATTERNS("save") }, TREE,
	      "main( load( parse( )1 )1 )3 ");
	check(*state, (struct filter){ .hide = PATTERNS("save", "load") }, TREE,
	      "main( parse( )1 parse( )2 )3 ");
	check(*state, (struct filter){ .max_depth = 2 }, TREE, "main( load( )1 save( )2 )3 ");
	check(*state, (struct filter){ .only = PATTERNS("parse"), .drop = PATTERNS("load") }, TREE,
	      "parse( )2 ");
	check(*state, (struct filter){ .hide = PATTERNS("main", "load"), .max_depth = 1 }, TREE,
	      "parse( )1 save( )2 ");
	check(*state, (struct filter){ .only = PATTERNS("f"), .max_depth = 2 },
	      "a( f( f( f( ) ) ) )", "f( f( )0 )0 ");
}

static void events_follow_the_calls_around_them(void **state)
{
	check(*state, (struct filter){ .only = PATTERNS("b") },
	      "a( out +1 in b( out +2 in ) fork:2 ) exit", "b( out in )2/2 fork exit ");
	check(*state, (struct filter){ .max_depth = 1 }, "a( b( out +2 in ) )", "a( )2/2 ");
	check(*state, (struct filter){ .tids = { (u32[]){ 2 }, 1, 1 } },
	      "a( #1.2 b( ) #1.3 out exit", "#2 b( )0 ");
}

static void short_calls_go_and_order_stays(void **state)
{
	struct filter filter = { .min_duration_ns = 5 * NS_PER_US };

	check(*state, filter, "a( b( +4 ) c( +5 ) d( +1 end", "a( c( )5 )?10 end ");
	check(*state, filter, "a( +1 #2 b( +1 c( fork:3 ) +5 ) #1 )", "a( #2 b( fork )6 #1 )7 ");
	check(*state, filter, "?a( out +4 in out +5 in )", "?a( out in )9/9 ");
	check(*state, filter, "9<a( b( exec", "a( )?9 exec ");
}

static void a_long_call_shows_before_it_returns(void **state)
{
	struct filter filter = { .min_duration_ns = 5 * NS_PER_US };
	struct story *story = *state;

	story__into(story, &filter, story__echo(story));
	story__tell(story, "a( +3 b( exit");
	story__tell(story, "#2 c( +4");
	assert_string_equal(story__printed(story), "exit ");
	assert_int_equal(sink__flush(story->first, story->now), 0);
	assert_string_equal(story__printed(story), "");
	assert_int_equal(sink__flush(story->first, story->now + NS_PER_US), 0);
	assert_string_equal(story__printed(story), "#2 c( ");
}

static void a_window_cuts_calls_at_both_ends(void **state)
{
	struct filter filter = { .range = { .from_ns = 10 * NS_PER_US, .to_ns = 20 * NS_PER_US } };

	check(*state, filter, "start a( b( +5 ) c( out +7 in ) d( +50 ) e( ) ) end",
	      "start ?a( ?c( out in )2/2 d( )?8 )?10/2 end ");
}

static void stacks_are_selected_like_calls(void **state)
{
	struct filter filter = { PATTERNS("b"), PATTERNS("n"), PATTERNS("h"), .max_depth = 2 };
	static const char *const stacks[] = { "a b h c d", "a c", "a b n c", "n b", "" };
	struct story *story = *state;

	story__into(story, &filter, story__echo(story));
	for (size_t i = 0; i < ARRAY_SIZE(stacks); i++) {
		stack_ref stack = story__stack(story, stacks[i]);

		story__push(story, (struct event){ EVENT_SAMPLE, .stack = stack });
		story__push(story, (struct event){ EVENT_SYSCALL, .stack = stack,
						   .syscall.name = "read" });
	}
	assert_string_equal(story__printed(story), "sample:b:c read:b:c sample:b ");
}

static void unmatched_patterns_get_near_names(void **state)
{
	struct filter filter = { PATTERNS("lod", "save"), PATTERNS("db.save"),
				 .hide = PATTERNS("qqq") };
	struct story *story = *state;
	int saved = story__catch_stderr(story);

	story__stack(story, "lib.load load save parse");
	filter__report_unmatched(&filter, story->catalog);
	assert_string_equal(story__release_stderr(story, saved),
			    "pybpftrace: -F 'lod' matched no function; near names: load, lib.load\n"
			    "pybpftrace: -N 'db.save' matched no function; near names: save\n"
			    "pybpftrace: -H 'qqq' matched no function\n");
}

static void an_unmatched_list_is_told_to_be_one_pattern(void **state)
{
	struct filter filter = { PATTERNS("load,save", "[l,]oad"),
				 PATTERNS("load;save", "load save"),
				 .hide = PATTERNS("load|save") };
	struct story *story = *state;
	int saved = story__catch_stderr(story);

	story__stack(story, "load save");
	filter__report_unmatched(&filter, story->catalog);
	assert_string_equal(story__release_stderr(story, saved),
			    "pybpftrace: -F 'load,save' matched no function; "
			    "',' does not separate patterns, so give -F once for each\n"
			    "pybpftrace: -N 'load;save' matched no function; "
			    "';' does not separate patterns, so give -N once for each\n"
			    "pybpftrace: -N 'load save' matched no function; "
			    "' ' does not separate patterns, so give -N once for each\n"
			    "pybpftrace: -H 'load|save' matched no function; "
			    "'|' does not separate patterns, so give -H once for each\n");
}

/* The echo checks that depths nest and that time goes forwards. */
static void any_stream_comes_out_paired(void **state)
{
	struct filter filter = {
		PATTERNS("a"), PATTERNS("n"),
		PATTERNS("c"), 3,
		4 * NS_PER_US, .range = { .from_ns = NS_PER_MS, .to_ns = 5 * NS_PER_MS }
	};
	struct story *story = *state;
	long open = 0, calls = 0;

	story__into(story, &filter, story__echo(story));
	story__ramble(story);
	for (const char *c = story__printed(story); *c; c++) {
		calls += *c == '(';
		open += (*c == '(') - (*c == ')');
	}
	assert_int_equal(open, 0);
	assert_true(calls > 100);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		story__test(patterns_match_dotted_suffixes),
		story__test(names_and_depth_select),
		story__test(events_follow_the_calls_around_them),
		story__test(short_calls_go_and_order_stays),
		story__test(a_long_call_shows_before_it_returns),
		story__test(a_window_cuts_calls_at_both_ends),
		story__test(stacks_are_selected_like_calls),
		story__test(unmatched_patterns_get_near_names),
		story__test(an_unmatched_list_is_told_to_be_one_pattern),
		story__test(any_stream_comes_out_paired),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
