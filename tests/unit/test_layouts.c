// SPDX-License-Identifier: MIT
#include "base/error.h"
#include "python/plan/layouts.h"
#include "scratch.h"

static void an_unknown_version_is_refused_by_name(void **state)
{
	struct plan plan = { .version = { .major = 3, .minor = 99, .text = "3.99.0" } };

	assert_int_equal(layouts__fill(&plan, NULL, 0), -ENOTSUP);
	assert_non_null(strstr(error__message(), "3.99.0"));
}

static void trace_refs_moves_objects_but_not_thread_states(void **state)
{
	struct plan plain = { .version = { .major = 3, .minor = 7 } };
	struct plan traced = { .version = { .major = 3, .minor = 7, .trace_refs = true } };

	assert_int_equal(layouts__fill(&plain, NULL, 0), 0);
	assert_int_equal(layouts__fill(&traced, NULL, 0), 0);
	assert_int_equal(traced.layout.frame_code, plain.layout.frame_code + 16);
	assert_int_equal(traced.layout.tstate_frame, plain.layout.tstate_frame);
	assert_int_equal(traced.layout.frame_owner, ABSENT);
}

static void debug_offsets_of_another_shape_are_refused(void **state)
{
	struct plan plan = { .version = { .major = 3, .minor = 14, .text = "3.14.0a1" } };
	const char runtime[DEBUG_OFFSETS_SIZE] = "xdebugpy";

	assert_int_equal(layouts__fill(&plan, runtime, sizeof(runtime)), -ENOTSUP);
	assert_int_equal(layouts__fill(&plan, runtime, 16), -ENOTSUP);
}

static void opcodes_differ_by_version(void **state)
{
	const struct py_version v3_11 = { .major = 3, .minor = 11 };
	const struct py_version v3_13 = { .major = 3, .minor = 13 };

	assert_int_equal(opcode__number(&v3_11, "RESUME"), 151);
	assert_int_equal(opcode__number(&v3_13, "RESUME"), 149);
	assert_int_equal(opcode__number(&v3_13, "RESUME_QUICK"), -1);
	assert_string_equal(opcode__name(&v3_11, 83), "RETURN_VALUE");
	assert_null(opcode__name(&v3_11, 200));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_unknown_version_is_refused_by_name),
		cmocka_unit_test(trace_refs_moves_objects_but_not_thread_states),
		cmocka_unit_test(debug_offsets_of_another_shape_are_refused),
		cmocka_unit_test(opcodes_differ_by_version),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
