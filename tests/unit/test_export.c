// SPDX-License-Identifier: MIT
/* What real recordings seldom hold, in every format. tests/e2e has other tools read real ones. */
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include "base/alloc.h"
#include "base/error.h"
#include "export/export.h"
#include "export/flamegraph.h"
#include "export/protobuf.h"

#include <cmocka.h>

#define THREAD .pid = 7, .tid = 7

typedef VEC(struct event) event_list;

struct story {
	struct catalog *catalog;
	event_list events;
};

static void story__free(struct story *story)
{
	catalog__free(story->catalog);
	vec__free(&story->events);
}

static struct story story__begin(enum call_mode mode)
{
	struct story story = { .catalog = catalog__new() };

	vec__push(&story.events,
		  (struct event){ EVENT_START, .start = { .call_mode = mode, .sample_hz = 1000 } });
	return story;
}

static function_ref function_named(struct story *story, const char *name)
{
	return catalog__add_function(story->catalog,
				     &(struct function){ name, "", .file = "a.py", .line = 1 });
}

/* Calls that nest, each one a microsecond inside the last. */
static void story__nest(struct story *story, const char *name, u32 levels)
{
	struct event event = { EVENT_CALL, THREAD, .call.function = function_named(story, name) };

	for (; event.call.depth < levels; event.call.depth++) {
		event.ts += 1000;
		vec__push(&story->events, event);
	}
	event.kind = EVENT_RETURN;
	while (event.call.depth--) {
		event.ts += 1000;
		event.call.duration_ns = event.ts - 1000 * (event.call.depth + UINT64_C(1));
		vec__push(&story->events, event);
	}
}

static int story__tell(struct story *story, const char *format, FILE *out)
{
	const struct export_format *found = export_formats;
	cleanup(sink__free) struct sink *sink = NULL;
	int err = 0;

	while (strcmp(found->name, format) != 0)
		found++;
	sink = export_format__open(found, story->catalog, out);
	vec__for_each(&story->events, event)
		err = err ?: sink__push(sink, event);
	return err
		       ?: sink__push(sink, &(struct event){ EVENT_END,
							    .ts = vec__last(&story->events)->ts });
}

static char *story__text(struct story *story, const char *format)
{
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	assert_int_equal(story__tell(story, format, out), 0);
	fclose(out);
	return text;
}

static void assert_holds(const char *text, const char *part)
{
	if (!strstr(text, part))
		fail_msg("%s is not in\n%s", part, text);
}

static void test_a_full_disk_is_an_error_in_every_format(void **state)
{
	for (u32 levels = 1; levels <= 1000; levels *= 1000) {
		scoped(story__free) struct story story = story__begin(CALLS_EXACT);

		story__nest(&story, "f", levels);
		for (const struct export_format *format = export_formats; format->name; format++) {
			cleanup(fclose) FILE *full = fopen("/dev/full", "we");

			assert_int_equal(story__tell(&story, format->name, full), -ENOSPC);
			assert_holds(error__message(), "cannot write");
		}
	}
}

static void test_deep_trees_take_no_deep_recursion(void **state)
{
	static const char *const linear[] = { "perfetto", "flamegraph", "speedscope", "pstats" };
	scoped(story__free) struct story story = story__begin(CALLS_EXACT);
	cleanup(fclose) FILE *null = fopen("/dev/null", "we");

	story__nest(&story, "f", 200000);
	for (size_t i = 0; i < ARRAY_SIZE(linear); i++)
		assert_int_equal(story__tell(&story, linear[i], null), 0);
}

static void test_only_timelines_do_without_calls(void **state)
{
	scoped(story__free) struct story story = story__begin(CALLS_NONE);
	cleanup(fclose) FILE *null = fopen("/dev/null", "we");

	for (const struct export_format *format = export_formats; format->name; format++) {
		bool timeline =
			!strcmp(format->name, "perfetto") || !strcmp(format->name, "chrome");

		assert_int_equal(story__tell(&story, format->name, null), timeline ? 0 : -EINVAL);
	}
}

static void test_what_is_missing_is_marked(void **state)
{
	scoped(story__free) struct story story = story__begin(CALLS_EXACT);
	cleanup(free) char *timeline = NULL;
	cleanup(free) char *graph = NULL;

	vec__push(&story.events,
		  (struct event){ EVENT_LOST, .ts = 1000, .loss = { 1234, "full" } });
	vec__push(&story.events,
		  (struct event){ EVENT_GAP, THREAD, .ts = 9000, .gap = { 2000, "cost" } });
	timeline = story__text(&story, "chrome");
	assert_holds(timeline, "\"lost events\",\"args\":{\"cause\":\"full\",\"count\":1234}");
	assert_holds(timeline, "\"ts\":7.000,\"dur\":2.000,\"cat\":\"missing\",\"name\":\"gap\"");
	graph = story__text(&story, "flamegraph");
	assert_holds(graph, "1,234 events were lost; 2 us went unseen");
}

static void test_a_system_call_that_would_not_nest_is_kept_apart(void **state)
{
	scoped(story__free) struct story story = story__begin(CALLS_EXACT);
	struct event read = { EVENT_SYSCALL, THREAD, .ts = 5000,
			      .syscall = { "read", .duration_ns = 3500 } };
	cleanup(free) char *text = NULL;

	story__nest(&story, "f", 1);
	vec__push(&story.events, read);
	read.ts = 9000;
	vec__push(&story.events, read);
	text = story__text(&story, "chrome");
	assert_null(strstr(text, "\"tid\":7,\"ts\":1.500"));
	assert_holds(text, "Thread 7 runtime");
	assert_holds(text, "\"tid\":7,\"ts\":5.500,\"dur\":3.500");
}

static void test_a_flame_graph_of_bytes(void **state)
{
	scoped(story__free) struct story story = story__begin(CALLS_SAMPLED);
	cleanup(profile__free) struct profile *profile = profile__new(story.catalog);
	node_ref root = profile__root(profile, 7, 0)->node;
	cleanup(free) char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	profile__add(profile, profile__child(profile, root, function_named(&story, "load"), 9),
		     &(struct node_stats){ .samples = 3 << 19 }, NULL);
	assert_int_equal(flamegraph__write(profile, FLAME_BYTES, "Peak", out), 0);
	fclose(out);
	assert_holds(text, "<title>load: 1.5 MiB, 100.00%, a.py:9</title>");
}

static void test_a_long_message_gets_a_long_size(void **state)
{
	scoped(strbuf__free) struct strbuf out = {};
	size_t start = protobuf__open(&out, 1);

	strbuf__puts(&out, "first");
	strbuf__pad(&out, 'x', 16384 - 5);
	protobuf__close(&out, start);
	assert_int_equal(out.len, 4 + 16384);
	assert_memory_equal(out.data, "\x0a\x80\x80\001firstx", 10);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_a_full_disk_is_an_error_in_every_format),
		cmocka_unit_test(test_deep_trees_take_no_deep_recursion),
		cmocka_unit_test(test_only_timelines_do_without_calls),
		cmocka_unit_test(test_what_is_missing_is_marked),
		cmocka_unit_test(test_a_system_call_that_would_not_nest_is_kept_apart),
		cmocka_unit_test(test_a_flame_graph_of_bytes),
		cmocka_unit_test(test_a_long_message_gets_a_long_size),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
