// SPDX-License-Identifier: MIT
/* What users type for -r and --trigger. */
#include <string.h>

#include "base/error.h"
#include "model/filter/range.h"
#include "model/trigger.h"
#undef fail
#include "story.h"

#define START_NS (1772456820 * NS_PER_SEC) /* Monday, 2026-03-02 14:07:00 in Berlin */
#define DAY_MS	 (NS_PER_DAY / NS_PER_MS)
#define OUTSIDE	 UINT64_MAX

static void ranges_are_resolved(void **state)
{
	static const struct {
		const char *text;
		u64 from_ms, to_ms;
	} cases[] = {
		{ "1s~2.5s", 1000, 2500 },
		{ "1m ~ +2s", 60000, 62000 },
		{ "14:07:31~14:07:35.5", 31000, 35500 },
		{ " 14:08 ~ 14:09 ", 60000, 120000 },
		{ "14:00~14:08", 0, 60000 },
		{ "14:00~", 0, 0 },
		{ "14:08~", 60000, 0 },
		{ "~14:08", 0, 60000 },
		{ "14:07:31~+2s", 31000, 33000 },
		{ "14:07:31", 31000, 32000 },
		{ "14:07", 0, 60000 },
		{ "14:07:31,208", 30708, 31708 },
		{ "2:08~2:09 PM", 60000, 120000 },
		{ "2:08pm~3pm", 60000, 3180000 },
		{ "13:08~13:09 utc", 60000, 120000 },
		{ "2026-03-02 14:07:31~14:08", 31000, 60000 },
		{ "2026-03-02T13:07:31.000000000Z~", 31000, 0 },
		{ "2026-03-02T08:07:31-05:00", 31000, 32000 },
		{ "[2026-03-02 18:37:31 +0530]", 31000, 32000 },
		{ "2026/03/02 14:07:31 CET", 31000, 32000 },
		{ "02/Mar/2026:14:07:31 +0100", 31000, 32000 },
		{ "[02/Mar/2026 14:07:31]", 31000, 32000 },
		{ "Mar  2 14:07:31", 31000, 32000 },
		{ "Mon 2026-03-02 14:07:31 CET", 31000, 32000 },
		{ "1772456851.25~@1772456852", 31250, 32000 },
		{ "1772456851250", 30750, 31750 },
		{ "23:59~00:01", 35520000, 35640000 },
		{ "14:05~14:06", DAY_MS - 120000, DAY_MS - 60000 },
		{ "2026-03-03 14:07~2026-03-04 14:07", DAY_MS, 2 * DAY_MS },
		{ "2026-03-29 14:07~", 27 * DAY_MS - 3600000, 0 }, /* summer time */
		{ "2026-03-02 14:05~14:06", OUTSIDE, 0 },
	};

	setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", true);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct time_range range;
		struct time_span span;

		if (time_range__parse(&range, cases[i].text))
			fail_msg("%s", error__message());
		span = time_range__resolve(&range, START_NS);
		if (cases[i].from_ms == OUTSIDE ? span.from_ns < 1000 * NS_PER_DAY
						: span.from_ns != cases[i].from_ms * NS_PER_MS ||
							  span.to_ns != cases[i].to_ms * NS_PER_MS)
			fail_msg("%s gives %ju~%ju", cases[i].text, span.from_ns, span.to_ns);
	}
}

static void bad_ranges_are_named(void **state)
{
	static const char *const cases[][2] = {
		{ "5s", "is not FROM~TO" },
		{ "1s-2s", "is not FROM~TO" },
		{ "~", "is not FROM~TO" },
		{ "~0", "does not end after" },
		{ "14:08~14:07", "does not end after" },
		{ "14:08~14:08", "does not end after" },
		{ "2026-03-03 14:07~2026-03-02 14:08", "does not end after" },
		{ "14:07:31~5s", "mixes" },
		{ "5s~14:07:31", "mixes" },
		{ "09:41-09:45", "is not a time of day" },
		{ "09:41:30-09:45:00", "is not a time of day" },
		{ "24:00", "is not a time of day" },
		{ "14:7", "is not a time of day" },
		{ "14:07 pm", "is not a time of day" },
		{ "14:07 XYZ", "is not a time of day" },
		{ "2026-02-30 14:07", "is not a time of day" },
		{ "03/02/2026 14:07", "is not a time of day" },
		{ "9999-03-02 14:07", "is not a time of day" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct time_range range;

		if (!time_range__parse(&range, cases[i][0]) ||
		    !strstr(error__message(), cases[i][1]))
			fail_msg("%s gives: %s", cases[i][0], error__message());
	}
}

static void triggers_are_understood(void **state)
{
	static const struct {
		const char *text;
		enum trigger_kind kind;
		const char *pattern;
		u64 ms;
	} cases[] = {
		{ "handle>200ms", TRIGGER_SLOW_CALL, "handle", 200 },
		{ " app.v2.Api.* >= 0.2 S", TRIGGER_SLOW_CALL, "app.v2.Api.*", 200 },
		{ "slow:handle:1m", TRIGGER_SLOW_CALL, "handle", 60000 },
		{ "slow>.5", TRIGGER_SLOW_CALL, "slow", 500 },
		{ "call:stall>1", TRIGGER_SLOW_CALL, "stall", 1000 },
		{ "f.<locals>.<lambda>>1s", TRIGGER_SLOW_CALL, "f.<locals>.<lambda>", 1000 },
		{ "f.<locals>.g>1s", TRIGGER_SLOW_CALL, "f.<locals>.g", 1000 },
		{ "duration > 5ms", TRIGGER_SLOW_CALL, NULL, 5 },
		{ "5 ms", TRIGGER_SLOW_CALL, NULL, 5 },
		{ "Stall", TRIGGER_STALL, NULL, 0 },
		{ "stall=100ms", TRIGGER_STALL, NULL, 100 },
		{ "exception", TRIGGER_EXCEPTION, NULL, 0 },
		{ "Exception: socket.timeout", TRIGGER_EXCEPTION, "socket.timeout", 0 },
		{ "db.Http404", TRIGGER_EXCEPTION, "db.Http404", 0 },
		{ "*Error", TRIGGER_EXCEPTION, "*Error", 0 },
		{ "CRASH", TRIGGER_CRASH, NULL, 0 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		scoped(trigger__free) struct trigger trigger;

		if (trigger__parse(&trigger, cases[i].text))
			fail_msg("%s", error__message());
		assert_int_equal(trigger.kind, cases[i].kind);
		assert_int_equal(trigger.min_ns, cases[i].ms * NS_PER_MS);
		assert_int_equal(trigger.patterns.len, !!cases[i].pattern);
		if (cases[i].pattern)
			assert_string_equal(trigger.patterns.items[0], cases[i].pattern);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(ranges_are_resolved),
		cmocka_unit_test(bad_ranges_are_named),
		cmocka_unit_test(triggers_are_understood),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
