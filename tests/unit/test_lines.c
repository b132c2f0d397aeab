// SPDX-License-Identifier: MIT
#include "python/live/lines.h"
#include "scratch.h"

#define TABLE(...) reader__of((const u8[]){ __VA_ARGS__ }, sizeof((const u8[]){ __VA_ARGS__ }))

static const struct py_version v2_7 = { .major = 2, .minor = 7 };
static const struct py_version v3_9 = { .major = 3, .minor = 9 };
static const struct py_version v3_10 = { .major = 3, .minor = 10 };
static const struct py_version v3_11 = { .major = 3, .minor = 11 };

static void steps_are_signed_from_python_3(void **state)
{
	assert_int_equal(lines__find(&v2_7, TABLE(0, 1, 4, 200), 100, 3), 101);
	assert_int_equal(lines__find(&v2_7, TABLE(0, 1, 4, 200), 100, 4), 301);
	assert_int_equal(lines__find(&v3_9, TABLE(0, 1, 4, 200), 100, 4), 45);
}

static void a_frame_yet_to_start_is_on_its_first_line(void **state)
{
	assert_int_equal(lines__find(&v3_9, TABLE(0, 1), 7, -1), 7);
	assert_int_equal(lines__find(&v3_10, TABLE(2, 1), 7, -2), 7);
}

static void some_instructions_have_no_line(void **state)
{
	assert_int_equal(lines__find(&v3_10, TABLE(2, 1, 2, 128, 2, 1), 7, 2), 0);
	assert_int_equal(lines__find(&v3_10, TABLE(2, 1, 2, 128, 2, 1), 7, 4), 9);
	assert_int_equal(lines__find(&v3_11, TABLE(0xf8, 0xd8, 0, 0), 7, 0), 0);
	assert_int_equal(lines__find(&v3_11, TABLE(0xf8, 0xd8, 0, 0), 7, 2), 8);
}

static void long_jumps_go_both_ways(void **state)
{
	assert_int_equal(lines__find(&v3_11, TABLE(0xe8, 0x50, 0x1f), 7, 0), 1007);
	assert_int_equal(lines__find(&v3_11, TABLE(0xf0, 0x51, 0x1f, 0, 1, 1), 2000, 0), 1000);
}

static void damage_gives_no_line(void **state)
{
	assert_int_equal(lines__find(&v3_10, TABLE(2, 1), 7, 2), 0);
	assert_int_equal(lines__find(&v3_9, TABLE(0, 200), 7, 0), 0);
	assert_int_equal(lines__find(&v3_11, TABLE(0xe8, 0x50), 7, 0), 0);
	assert_int_equal(
		lines__find(&v3_11, TABLE(0xe8, 0x7f, 0x7f, 0x7f, 0x7f, 0x7f, 0x7f, 1), 7, 0), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(steps_are_signed_from_python_3),
		cmocka_unit_test(a_frame_yet_to_start_is_on_its_first_line),
		cmocka_unit_test(some_instructions_have_no_line),
		cmocka_unit_test(long_jumps_go_both_ways),
		cmocka_unit_test(damage_gives_no_line),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
