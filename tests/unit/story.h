/* SPDX-License-Identifier: MIT */
/*
 * Writes a stream of events as a line of words, and reads one back in the same way.
 *
 *   f(  ?f(  ^f(  *f(    a call: plain, context, inherited, resumed
 *   5<f(                 a call that began 5 us ago
 *   )  )y  )x  )?        a return: plain, by yield, by exception, unseen
 *   +5                   5 us pass
 *   #7  #7.8  ~3         what follows is of process 7; of its thread 8; of call stack 3
 *   =2                   the call stack is at depth 2, by events that were lost
 *   out  out!  in        the thread goes to sleep, is pre-empted, runs again
 *   fork:9  exec  exit  lost  gap  start  end
 *
 * A name that starts with "lib." is in a library, "importlib." in the import machinery, and any
 * other in the main script.
 */
#pragma once

/* clang-format off */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <cmocka.h>
/* clang-format on */

#include "model/filter/filter.h"
#include "view/output.h"

#define STORY_IDS 64 /* call stacks that call, and threads that wait, are below this */

struct story {
	struct catalog *catalog;
	struct sink *first; /* of the stages */
	VEC(struct sink *) stages;
	u64 now;
	u32 pid, tid, call_stack;
	u32 depths[STORY_IDS];
	struct event last_out[STORY_IDS];

	/* For views to write to; see story__printed(). */
	struct output out;
	char *text;
};

int story__set_up(void **state);
int story__tear_down(void **state);
#define story__test(test) cmocka_unit_test_setup_teardown(test, story__set_up, story__tear_down)

/* Makes a sink the first, and the story's to free. */
struct sink *story__add(struct story *story, struct sink *sink);

/* Begins anew, with pairing and the filter, if there is one, before `sink`. */
void story__into(struct story *story, const struct filter *filter, struct sink *sink);

/* A sink that writes events to `story->out` in the words above; a return has its microseconds. */
struct sink *story__echo(struct story *story);

void story__tell(struct story *story, const char *words);

/* A long story that makes no sense, as from a damaged source; always the same one. */
void story__ramble(struct story *story);

/* Pushes any event, as of now and from the current thread. */
void story__push(struct story *story, struct event event);

function_ref story__function(struct story *story, const char *name);
stack_ref story__stack(struct story *story, const char *names);

/* What was flushed to `story->out` since this was last called. */
const char *story__printed(struct story *story);

/* For a filter's lists: `.only = PATTERNS("a", "b")`. */
#define PATTERNS(...)                                                \
	{                                                            \
		.items = (const char *[]){ __VA_ARGS__ },            \
		.len = ARRAY_SIZE(((const char *[]){ __VA_ARGS__ })) \
	}

/* Between these two, stderr goes to `story->out`. */
int story__catch_stderr(struct story *story);
const char *story__release_stderr(struct story *story, int saved);
