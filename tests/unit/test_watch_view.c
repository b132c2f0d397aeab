// SPDX-License-Identifier: MIT
/* What `watch` makes of a recording that no capture wrote. */
#include <string.h>

#include "story.h"
#include "view/watch.h"

static void forged_arguments_stay_values(void **state)
{
	static const struct filter everything;
	static const struct call_value arguments[] = {
		{ "number", "1.5e-07", .kind = VALUE_FLOAT },
		{ "text", "a\"", .kind = VALUE_STR },
		{ "members", "1,\"pid\":2", .kind = VALUE_INT },
		{ "open", "1e", .kind = VALUE_FLOAT },
		{ "control", "\n", .kind = VALUE_NONE },
	};
	struct story *story = *state;
	struct event event = {
		EVENT_TIMED_CALL,
		.timed_call = { .slow = true, .arguments = { arguments, ARRAY_SIZE(arguments) } }
	};

	story->out.json = true;
	story__add(story, watch_view__new(story->catalog, &everything, &story->out));
	story__push(story, event);
	assert_non_null(strstr(
		story__printed(story),
		"\"args\":{\"number\":1.5e-07,\"text\":\"a\\\"\",\"members\":\"1,\\\"pid\\\":2\","
		"\"open\":\"1e\",\"control\":null}"));
}

int main(void)
{
	const struct CMUnitTest tests[] = { story__test(forged_arguments_stay_values) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
