// SPDX-License-Identifier: MIT
#include <math.h>

#include "base/json.h"
#include "base/units.h"
#include "story.h"

static s64 parsed(int (*parse)(const char *text, u64 *value), const char *text)
{
	u64 value;
	int err = parse(text, &value);

	return err ? err : (s64)value;
}

static void times_and_sizes_are_parsed_exactly(void **state)
{
	static const char *const malformed[] = { "",	 " ",	 ".",	 "ms",	  "-1",
						 "1e3",	 "nan",	 "1 2",	 "1.2.3", "1kk",
						 "1m30", "1,5s", "1 2s", "1:30" };

	assert_int_equal(parsed(units__parse_time, "250us"), 250000);
	assert_int_equal(parsed(units__parse_time, "1.5ms"), 1500000);
	assert_int_equal(parsed(units__parse_time, ".3"), 300000000);
	assert_int_equal(parsed(units__parse_time, "5m"), 300000000000);
	assert_int_equal(parsed(units__parse_time, "99999999999999999999999999999999999999999h"),
			 -ERANGE);
	assert_int_equal(parsed(units__parse_time, "100000d100000d"), -ERANGE);
	assert_int_equal(parsed(units__parse_time, "1m30s"), 90000000000);
	assert_int_equal(parsed(units__parse_time, " 1 hour 1min\n"), 3660000000000);
	assert_int_equal(parsed(units__parse_time, "200MS"), 200000000);
	assert_int_equal(parsed(units__parse_time, "0.2 s"), 200000000);
	assert_int_equal(parsed(units__parse_time, "5\u00b5s"), 5000);
	assert_int_equal(parsed(units__parse_time, "5\u03bcs"), 5000);
	assert_int_equal(parsed(units__parse_size, "64 MB "), 64 << 20);
	assert_int_equal(parsed(units__parse_size, "64Mi"), 64 << 20);
	assert_int_equal(parsed(units__parse_size, "4096"), 4096);
	assert_int_equal(parsed(units__parse_size, "1.5M"), 3 << 19);
	assert_int_equal(parsed(units__parse_size, "2KiB"), 2048);
	for (size_t i = 0; i < ARRAY_SIZE(malformed); i++) {
		assert_int_equal(parsed(units__parse_time, malformed[i]), -EINVAL);
		assert_int_equal(parsed(units__parse_size, malformed[i]), -EINVAL);
	}
}

static void quantities_are_formatted(void **state)
{
	assert_string_equal(units__time(7).text, "0.007 us");
	assert_string_equal(units__time(999999).text, "999.999 us");
	assert_string_equal(units__time(UINT64_MAX).text, "18446744073.709  s");
	assert_string_equal(units__short_time(12407).text, "12.4 us");
	assert_string_equal(units__short_time(999900).text, "1000 us");
	assert_string_equal(units__size(1023).text, "1023 B");
	assert_string_equal(units__size(3 << 19).text, "1.5 MiB");
	assert_string_equal(units__count(UINT64_MAX).text, "18,446,744,073,709,551,615");
}

static void json_is_valid_whatever_it_holds(void **state)
{
	scoped(strbuf__free) struct strbuf buf = {};
	struct json json = json__open_line(&buf, "x");

	json__open_array(&json, "all");
	json__string(&json, NULL, "\"\\\n\033é\xff\u2028");
	json__string(&json, NULL, NULL);
	json__int(&json, NULL, INT64_MIN);
	json__double(&json, NULL, NAN);
	json__close_array(&json);
	json__double(&json, "half", 0.5);
	json__close_line(&json);
	assert_string_equal(buf.data,
			    "{\"type\":\"x\",\"all\":[\"\\\"\\\\\\n\\u001bé\\\\xff\\u2028\",null,"
			    "-9223372036854775808,null],\"half\":0.5}\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		story__test(times_and_sizes_are_parsed_exactly),
		story__test(quantities_are_formatted),
		story__test(json_is_valid_whatever_it_holds),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
