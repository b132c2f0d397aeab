// SPDX-License-Identifier: MIT
/* The shared option tables, through the parser. */
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/error.h"
#include "cmd/options/parse.h"
#include "cmd/run.h"

#include <cmocka.h>

static const struct option_group groups[] = {
	{ TARGET_GROUP(struct run_opts, capture.target) },
	{ CAPTURE_GROUP(struct run_opts, capture), .needs = ANY_TARGET },
	{ INPUT_GROUP(struct run_opts, input) },
	{ FILTER_GROUP(struct run_opts, filter) },
	{ LIBRARY_GROUP(struct run_opts, filter) },
	{ DISPLAY_GROUP(struct run_opts, display) },
	{ OUTPUT_GROUP(struct run_opts, output), .except = "no-pager" },
	{},
};

struct parsed {
	struct run_opts opts;
	char *line;
	char **argv;
	int result;
};

static struct parsed parse(const char *line)
{
	struct parsed parsed = { .line = xstrdup(line), .argv = xcalloc(64, sizeof(char *)) };
	char *rest = parsed.line;

	for (char **word = parsed.argv; rest; word++)
		*word = strsep(&rest, " ");
	parsed.result = parse__arguments(groups, parsed.argv, &parsed.opts);
	return parsed;
}

static void parsed__free(struct parsed *parsed)
{
	parse__release(groups, &parsed->opts);
	free(parsed->line);
	free(parsed->argv);
}

static void values_reach_their_fields(void **state)
{
	scoped(parsed__free) struct parsed parsed =
		parse("-p 12,13 -p12 -d1.5ms -e gil,gc --sample=250 --idle --buffer-size 2M "
		      "--link=perf -F a --filter b -D3 -t 0 -r 1s~ --color never");
	const struct capture_opts *capture = &parsed.opts.capture;
	const struct filter *filter = &parsed.opts.filter;

	assert_int_equal(parsed.result, 0);
	assert_int_equal(capture->target.pids.len, 2);
	assert_int_equal(capture->target.pids.items[1], 13);
	assert_int_equal(capture->duration_ns, 1500000);
	assert_int_equal(capture->extra_events, EXTRA_GIL | EXTRA_GC);
	assert_int_equal(capture->call_mode, CALLS_SAMPLED);
	assert_int_equal(capture->sample_hz, 250);
	assert_int_equal(capture->buffer_size, 2 << 20);
	assert_int_equal(capture->link, LINK_PERF);
	assert_string_equal(filter->only.items[1], "b");
	assert_int_equal(filter->max_depth, 3);
	assert_int_equal(filter->range.from_ns, NS_PER_SEC);
	assert_int_equal(filter->range.to_ns, 0);
	assert_int_equal(parsed.opts.display.color, COLOR_NEVER);
}

static void other_spellings_give_the_same(void **state)
{
	scoped(parsed__free) struct parsed parsed = parse(
		"-p 12\n13\r\n 14, 15 -d 0.2 s -e GIL;\tgc, --sample=250Hz --buffer-size 2 MiB "
		"--link=Perf --tid 7\t8 -D 3\n -t 5 ms -r 1min\t~\t1m30s");
	scoped(parsed__free) struct parsed share = parse("--max-overhead 2.5\t% -d 5 sh");
	const struct capture_opts *capture = &parsed.opts.capture;
	const struct filter *filter = &parsed.opts.filter;

	assert_int_equal(parsed.result, 0);
	assert_int_equal(capture->target.pids.len, 4);
	assert_memory_equal(capture->target.pids.items, ((u32[]){ 12, 13, 14, 15 }),
			    4 * sizeof(u32));
	assert_int_equal(capture->duration_ns, 200 * NS_PER_MS);
	assert_int_equal(capture->extra_events, EXTRA_GIL | EXTRA_GC);
	assert_int_equal(capture->sample_hz, 250);
	assert_int_equal(capture->buffer_size, 2 << 20);
	assert_int_equal(capture->link, LINK_PERF);
	assert_int_equal(filter->tids.len, 2);
	assert_int_equal(filter->max_depth, 3);
	assert_int_equal(filter->min_duration_ns, 5 * NS_PER_MS);
	assert_int_equal(filter->range.from_ns, 60 * NS_PER_SEC);
	assert_int_equal(filter->range.to_ns, 90 * NS_PER_SEC);
	assert_int_equal(share.result, 0);
	assert_true(share.opts.capture.max_overhead == 2.5);
	assert_string_equal(share.opts.capture.target.command[0], "sh");
}

static void options_end_at_the_command(void **state)
{
	scoped(parsed__free) struct parsed plain = parse("--sample python3 -p x --help -- y");
	scoped(parsed__free) struct parsed marked = parse("-e all --source opcodes -- -odd");

	assert_int_equal(plain.result, 0);
	assert_int_equal(plain.opts.capture.sample_hz, DEFAULT_SAMPLE_HZ);
	assert_ptr_equal(plain.opts.capture.target.command, plain.argv + 1);
	assert_int_equal(marked.result, 0);
	assert_string_equal(marked.opts.capture.target.command[0], "-odd");
	assert_int_equal(marked.opts.capture.extra_events, 2 * EXTRA_EXCEPTION - 1);
	assert_int_equal(marked.opts.capture.source, SOURCE_OPCODES);
}

static void mistakes_are_named(void **state)
{
	static const char *const cases[][2] = {
		{ "-p", "-p needs a value" },
		{ "-F -- x", "-F needs a value" },
		{ "-p 12x", "-p: '12x' is not an id" },
		{ "-p \n", "-p: the list is empty" },
		{ "-a -e ,", "is not one of" },
		{ "-p 0", "is not an id" },
		{ "-p 4294967297", "is not an id" },
		{ "-D -1", "not a whole number" },
		{ "-a -d 0", "not above zero" },
		{ "-a -d soon", "-d: " },
		{ "-a -d 1 -d 2", "-d is given twice" },
		{ "-r 2s~1s", "does not end after it begins" },
		{ "-r 2s", "is not FROM~TO" },
		{ "-a -e gil,disk", "'disk' is not one of syscall, gil" },
		{ "-a --native sqlite", "is not LIB:PAT" },
		{ "-a --max-overhead nan", "is not a percentage" },
		{ "-a --sample 99", "write --sample=99" },
		{ "--json=yes", "--json takes no value" },
		{ "--srclin", "did you mean --srcline?" },
		{ "--no-pager", "unknown option --no-pager" },
		{ "-aZ", "unknown option -Z" },
		{ "-a -p 1", "-p cannot be combined with -a" },
		{ "-p 1 python3", "-p cannot be combined with a command" },
		{ "-a -i file", "-i cannot be combined with -a" },
		{ "-a --no-calls --sample", "--sample cannot be combined with --no-calls" },
		{ "-a --sample --builtins", "--builtins cannot be combined with --sample" },
		{ "--no-libcall --nest-libcall", "cannot be combined" },
		{ "-a --idle", "--idle needs --sample" },
		{ "-p 1 --user x", "--user needs a command to launch" },
		{ "-d 1", "-d needs -p or -a or --cgroup or a command" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		scoped(parsed__free) struct parsed parsed = parse(cases[i][0]);

		if (parsed.result != -EINVAL || !strstr(error__message(), cases[i][1]))
			fail_msg("'%s' gave %d, '%s'", cases[i][0], parsed.result,
				 error__message());
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(values_reach_their_fields),
		cmocka_unit_test(other_spellings_give_the_same),
		cmocka_unit_test(options_end_at_the_command),
		cmocka_unit_test(mistakes_are_named),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
