// SPDX-License-Identifier: MIT
#include "model/call_stacks.h"
#include "model/pairing.h"
#include "story.h"

static void check(struct story *story, const char *source, const char *expected)
{
	story__into(story, NULL, story__echo(story));
	story__tell(story, source);
	assert_string_equal(story__printed(story), expected);
}

static void returns_get_their_durations(void **state)
{
	check(*state, "a( +1 b( +2 )y +4 c( +8 )x )", "a( b( )y2 c( )x8 )15 ");
	check(*state, "9<a( 4<b( +1 ) )", "a( b( )5 )10 ");
}

static void call_stacks_do_not_mix(void **state)
{
	check(*state, "a( #1.2 b( +1 #1 ) +1 #1.2 )", "a( #2 b( #1 )1 #2 )2 ");
	check(*state, "a( ~5 b( +1 ~1 ) ~6 c( ) +1 ~5 )", "a( b( )1 c( )0 )2 ");
}

static void lost_returns_give_lower_bounds(void **state)
{
	check(*state, "a( +1 b( +2 c( +50 lost =1 d( +4 ) )", "a( b( c( lost )?0 )?2 d( )4 )57 ");
	check(*state, "a( b( +2 c( ) +50 lost =1 )", "a( b( c( )0 lost )?2 )52 ");
	check(*state, "a( +2 b( ) +50 gap )?", "a( b( )0 gap )?2 ");
}

static void returns_without_a_call_are_dropped(void **state)
{
	check(*state, "=2 ) ) a( lost =3 ) ) +1 )", "a( lost )1 ");
}

static void reused_numbers_start_afresh(void **state)
{
	check(*state, "a( +1 #1.2 ~1 =1 b( )", "a( )?0 #2 b( )0 ");
	check(*state, "#1.2 a( +1 #3.2 ~9 b( #1 exit", "#2 a( )?0 b( #1 exit ");
}

static void skipped_levels_are_closed_up(void **state)
{
	check(*state, "=7 a( =4000000000 b( +1 ) =8 )", "a( b( )1 )1 ");
}

static void ends_close_what_is_open(void **state)
{
	check(*state, "a( #1.2 b( +3 exit +1 end", "a( #2 b( )?3 exit #1 )?4 end ");
	check(*state, "a( #1.2 b( #3 c( +3 #1 exec end",
	      "a( #2 b( #3 c( #1 )?3 #2 )?3 #1 exec #3 )?3 end ");
	check(*state, "a( +1 ~5 b( +1 exit", "a( b( )?1 )?2 exit ");
}

static void a_loss_casts_doubt_on_its_process_only(void **state)
{
	check(*state, "a( #3 b( +5 lost +5 end", "a( #3 b( lost #1 )?10 #3 )?0 end ");
}

static void time_off_the_cpu_is_measured(void **state)
{
	check(*state, "a( out +3 in b( +1 out +5 in ) )", "a( out in b( out in )6/5 )9/8 ");
	check(*state, "a( +1 out +3 end", "a( out )?4/3 end ");
	check(*state, "out +3 in +1 out +5 in 7<late( )", "out in out in late( )7/6 ");
	check(*state, "out +90 ?a( +2 in +1 )", "out ?a( in )3/2 ");
}

static void ended_threads_and_call_stacks_are_forgotten(void **state)
{
	scoped(call_stacks__free) struct call_stacks call_stacks;

	call_stacks__init(&call_stacks, 0, 0);
	for (u32 id = 2; id < 1000; id++) {
		call_stacks__track(&call_stacks,
				   &(struct event){ EVENT_CALL, 1, id, .call.stack_id = id });
		call_stacks__track(&call_stacks, &(struct event){ EVENT_EXIT, 1, .tid = id });
		call_stacks__track(&call_stacks,
				   &(struct event){ EVENT_CALL, 1, 1, .call.stack_id = -id });
		call_stacks__track(&call_stacks,
				   &(struct event){ EVENT_RETURN, 1, 1, .call.stack_id = -id });
	}
	assert_int_equal(call_stacks.by_tid.len, 1);
	assert_int_equal(call_stacks.by_id.len, 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		story__test(returns_get_their_durations),
		story__test(call_stacks_do_not_mix),
		story__test(lost_returns_give_lower_bounds),
		story__test(returns_without_a_call_are_dropped),
		story__test(reused_numbers_start_afresh),
		story__test(skipped_levels_are_closed_up),
		story__test(ends_close_what_is_open),
		story__test(a_loss_casts_doubt_on_its_process_only),
		story__test(time_off_the_cpu_is_measured),
		story__test(ended_threads_and_call_stacks_are_forgotten),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
