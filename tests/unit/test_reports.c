// SPDX-License-Identifier: MIT
/* Each table, the graph, JSON Lines and the summary, against the files in tests/unit/golden. */
#include <string.h>

#include "base/alloc.h"
#include "base/error.h"
#include "model/builder.h"
#include "story.h"
#include "view/graph.h"
#include "view/histogram.h"
#include "view/info.h"
#include "view/jsonl.h"
#include "view/report/report.h"

#define CALLS \
	"start ?main( load( 解析( +30 ) out +1200 in ) save( 解析( +5 ) *gen( +2 )y ) #2 load( +7 ) end"

/* With UPDATE_GOLDEN in the environment it writes the file instead. */
static void assert_golden(const char *text, const char *name)
{
	cleanup(free) char *path = xasprintf("tests/unit/golden/%s.txt", name);
	bool update = getenv("UPDATE_GOLDEN");
	cleanup(fclose) FILE *file = fopen(path, update ? "we" : "re");
	char expected[16384] = "";

	assert_non_null(file);
	if (update) {
		fputs(text, file);
		return;
	}
	assert_true(fread(expected, 1, sizeof(expected) - 1, file) > 0);
	assert_string_equal(text, expected);
}

static void print_both(struct story *story, const struct table *table)
{
	assert_int_equal(table__print(table, &story->out), 0);
	story->out.json = true;
	assert_int_equal(table__print(table, &story->out), 0);
	story->out.json = false;
}

static struct profile *profile_of(struct story *story, const char *words)
{
	struct profile *profile = profile__new(story->catalog);

	story__into(story, NULL, builder__new(profile, NULL));
	story__push(story, (struct event){ EVENT_PROCESS, .process.command = "python3 app.py" });
	story__tell(story, words);
	return profile;
}

static void tables_of_a_profile(void **state)
{
	struct story *story = *state;
	cleanup(profile__free) struct profile *profile = profile_of(story, CALLS);
	cleanup(table__free) struct table *functions = report_by_function.of_profile(profile);
	cleanup(table__free) struct table *processes = report_by_process.of_profile(profile);

	print_both(story, functions);
	print_both(story, processes);
	story->out.srcline = true;
	functions->limit = 3;
	assert_int_equal(table__sort(functions, "calls,function"), 0);
	assert_int_equal(table__print(functions, &story->out), 0);
	assert_golden(story__printed(story), "profile");
}

static void wrong_names_get_the_choices(void **state)
{
	cleanup(profile__free) struct profile *profile = profile_of(*state, "");
	cleanup(table__free) struct table *table = report_by_process.of_profile(profile);
	const struct report_kind *kind;

	assert_int_equal(table__sort(table, "OFF-CPU,total_ns"), 0);
	assert_int_equal(table__sort(table, "pid,tota"), -EINVAL);
	assert_non_null(strstr(error__message(), "'tota'"));
	assert_non_null(strstr(error__remedy_text(), "total, off_cpu, calls"));
	assert_int_equal(report__find_kind("sys", &kind), -EINVAL);
	assert_non_null(strstr(error__remedy_text(), "process, syscall"));
	assert_int_equal(report__check_source(&report_by_gil, &(struct start_event){}), -ENODATA);
}

static void a_diff_has_the_greatest_change_first(void **state)
{
	struct story *story = *state;
	cleanup(profile__free) struct profile *old =
		profile_of(story, "same( +5 ) gone( +9 ) f( +1 )");
	cleanup(profile__free) struct profile *new =
		profile_of(story, "same( +5 ) f( +1 ) f( +3 )");
	cleanup(table__free) struct table *before = report_by_function.of_profile(old);
	cleanup(table__free) struct table *after = report_by_function.of_profile(new);
	cleanup(table__free) struct table *sampled = NULL;
	cleanup(table__free) struct table *diff = NULL;

	new->mode = CALLS_SAMPLED;
	sampled = report_by_function.of_profile(new);
	assert_int_equal(table__diff(before, sampled, (struct diff_lengths){}, &diff), -EINVAL);
	assert_int_equal(table__diff(before, after, (struct diff_lengths){}, &diff), 0);
	print_both(story, diff);
	assert_golden(story__printed(story), "diff");
}

static void tell_of_everything(struct story *story)
{
	stack_ref hog = story__stack(story, "hog crunch lib.sum");
	const struct event events[] = {
		{ EVENT_NAME, .name = { NAME_THREAD, "beat" } },
		{ EVENT_SYSCALL, .syscall = { "fsync", "ckpt.bin", 0, 9000 } },
		{ EVENT_SYSCALL, .syscall = { "fsync", "ckpt.bin", -EIO, 1000 } },
		{ EVENT_SYSCALL, .stack = hog, .syscall = { "getpid", NULL, 1, 100 } },
		{ EVENT_GIL_WAIT, .gil = { 5000, 2, hog } },
		{ EVENT_GC, .gc = { 700, 2, 40 } },
		{ EVENT_GC, .gc = { 300, -1, -1 } },
		{ EVENT_IMPORT, .import = { "a.b.c", 2, 1000, 0, false } },
		{ EVENT_IMPORT, .import = { "a.b", 1, 9000, 7000, false } },
		{ EVENT_IMPORT, .import = { "a.fast", 1, 500, 0, true } },
		{ EVENT_IMPORT, .import = { "a", 0, 10000, 0, false } },
		{ EVENT_IMPORT, .import = { "z", 0, 20000, 0, false } },
		{ EVENT_EXCEPTION, .exception = { "KeyError" } },
		{ EVENT_SAMPLE, .stack = hog, .sample = { 1000, true } },
		{ EVENT_CRASH, .crash = { 11, 16, false } },
		{ EVENT_NOTE, .loss = { 2, "a name could not be read" } },
		{ EVENT_FORK, .fork = { 1, 2 } },
	};

	story__push(story,
		    (struct event){ EVENT_START, .start = { "host", "6.1", "pybpftrace record",
							    .unix_time_ns = 0 } });
	story__push(story, (struct event){ EVENT_PROCESS,
					   .process = { 0, "python3 app.py", "/bin/python3", NULL,
							"3.11.2", "opcodes", NULL } });
	story__tell(story, "?main( +9 5<save( lib.write( out +4 in");
	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		story__push(story, events[i]);
	story__tell(story, ")y )x fork:3 #1.2 exit #3 exec");
	story__push(story, (struct event){ EVENT_PROCESS, .process = { 1, "ls -l", "/bin/ls",
								       .reason = "not Python" } });
	story__tell(story, "exit #1 lost gap out! +20 end");
}

static void tables_of_events(void **state)
{
	static const char *const names[] = { "syscall", "wait", "gil", "gc", "import" };
	struct story *story = *state;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		cleanup(table__free) struct table *table = NULL;
		const struct report_kind *kind;
		struct groups *groups;

		assert_int_equal(report__find_kind(names[i], &kind), 0);
		groups = groups__new(story->catalog, &kind->gathering);
		story__into(story, NULL, &groups->sink);
		tell_of_everything(story);
		table = kind->of_groups(groups);
		print_both(story, table);
	}
	assert_golden(story__printed(story), "events");
}

static void graphs(void **state)
{
	struct story *story = *state;
	cleanup(profile__free) struct profile *profile = profile_of(story, CALLS);
	struct filter focused = { .only = PATTERNS("解析") };
	struct graph_opts opts = {};

	for (int json = 0; json <= 1; json++) {
		story->out.json = json;
		assert_int_equal(graph__print(profile, &(struct filter){}, &opts, &story->out), 0);
		assert_int_equal(graph__print(profile, &focused, &opts, &story->out), 0);
	}
	assert_golden(story__printed(story), "graph");
}

static void json_lines(void **state)
{
	struct story *story = *state;

	story__into(story, NULL, jsonl__new(story->catalog, &story->out));
	tell_of_everything(story);
	assert_golden(story__printed(story), "jsonl");
}

static void summaries(void **state)
{
	struct story *story = *state;
	struct summary *summary = summary__new(NULL, true);
	int saved;

	assert_int_equal(setenv("TZ", "UTC", 1), 0);
	story__into(story, NULL, &summary->sink);
	tell_of_everything(story);
	saved = story__catch_stderr(story);
	info__notify(summary, NULL);
	for (int json = 0; json <= 1; json++) {
		story->out.json = json;
		info__print(summary, &story->out);
	}
	assert_golden(story__release_stderr(story, saved), "info");
}

static const char *said_of(struct story *story, const struct summary *summary)
{
	int saved = story__catch_stderr(story);

	info__notify(summary, NULL);
	return story__release_stderr(story, saved);
}

static void an_empty_run_says_why(void **state)
{
	struct story *story = *state;
	struct summary *summary = summary__new(NULL, false);

	story__into(story, NULL, &summary->sink);
	assert_non_null(strstr(said_of(story, summary), "no Python process was found"));
	story__push(story, (struct event){ EVENT_PROCESS, .process.reason = "too old" });
	assert_non_null(strstr(said_of(story, summary), "no process could be traced"));
	story__push(story, (struct event){ .kind = EVENT_PROCESS });
	story__tell(story, "?main(");
	assert_non_null(strstr(said_of(story, summary), "may be idle"));
	story__tell(story, "f(");
	assert_null(strstr(said_of(story, summary), "nothing was captured"));
}

static void exited_processes_take_bounded_memory(void **state)
{
	struct story *story = *state;
	struct summary *summary = summary__new(NULL, false);

	story__into(story, NULL, &summary->sink);
	for (u32 pid = 1; pid <= 5000; pid++) {
		story->pid = story->tid = pid + 1;
		story__push(story, (struct event){ EVENT_PROCESS,
						   .process.reason = pid % 2 ? "sh" : NULL });
		story->pid = story->tid = pid;
		story__tell(story, "exit");
	}
	assert_int_equal(summary->traced, 2500);
	assert_int_equal(summary->processes.len, 1000 + 1);
	assert_int_equal(summary->forgotten_untraced, 1500);
}

static void histograms_fit_their_room(void **state)
{
	struct histogram latency = { { [5] = 100, [6] = 25, [8] = 1 } };
	scoped(strbuf__free) struct strbuf text = {};

	histogram__render(&text, &(struct histogram){}, 23, 9, false);
	histogram__render(&text, &latency, 23, 9, false);
	histogram__render(&text, &latency, 23, 2, true);
	assert_string_equal(text.data, " 1.02 us 100 ██████████\n"
				       " 1.54 us  25 ██▌\n"
				       " 2.05 us   0\n"
				       " 3.07 us   1 ▏\n"
				       " 1.02 us 125 ##########\n"
				       " 2.05 us   1 #\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		story__test(tables_of_a_profile),
		story__test(wrong_names_get_the_choices),
		story__test(a_diff_has_the_greatest_change_first),
		story__test(tables_of_events),
		story__test(graphs),
		story__test(json_lines),
		story__test(summaries),
		story__test(an_empty_run_says_why),
		story__test(exited_processes_take_bounded_memory),
		story__test(histograms_fit_their_room),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
