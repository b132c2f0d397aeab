// SPDX-License-Identifier: MIT
#include "story.h"

#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/text.h"
#include "model/pairing.h"

int story__set_up(void **state)
{
	struct story *story = *state = xnew(struct story);

	story->catalog = catalog__new();
	story->out.file = fdopen(memfd_create("story", MFD_CLOEXEC), "w+");
	return story->out.file ? 0 : -1;
}

int story__tear_down(void **state)
{
	struct story *story = *state;

	while (story->stages.len)
		sink__free(story->stages.items[--story->stages.len]);
	vec__free(&story->stages);
	fclose(story->out.file);
	output__free(&story->out);
	catalog__free(story->catalog);
	free(story->text);
	free(story);
	return 0;
}

struct sink *story__add(struct story *story, struct sink *sink)
{
	vec__push(&story->stages, sink);
	return story->first = sink;
}

void story__into(struct story *story, const struct filter *filter, struct sink *sink)
{
	story__add(story, sink);
	if (filter)
		story__add(story, filter__new_stage(filter, story->catalog, story->first));
	story__add(story, pairing__new(story->first));
	story->now = NS_PER_SEC;
	story->pid = story->tid = story->call_stack = 1;
	memset(story->depths, 0, sizeof(story->depths));
}

function_ref story__function(struct story *story, const char *name)
{
	struct function function = { name, "__main__",	 "app.py",
				     7,	   FRAME_PYTHON, .origin = ORIGIN_OWN };

	if (text__starts_with(name, "lib."))
		function = (struct function){ name, "lib", "lib.py", 3, .origin = ORIGIN_LIBRARY };
	if (text__starts_with(name, "importlib."))
		function = (struct function){ name, "importlib", "", .origin = ORIGIN_IMPORT };
	return catalog__add_function(story->catalog, &function);
}

stack_ref story__stack(struct story *story, const char *names)
{
	scoped(vec__release) VEC(struct frame) frames = {};
	cleanup(free) char *copy = xstrdup(names);

	for (char *rest = copy; rest && *rest;)
		vec__push(&frames, (struct frame){ story__function(story, strsep(&rest, " ")),
						   10 + frames.len });
	return catalog__add_stack(story->catalog, frames.items, frames.len);
}

void story__push(struct story *story, struct event event)
{
	event.ts = story->now;
	event.pid = story->pid;
	event.tid = story->tid;
	assert_int_equal(sink__push(story->first, &event), 0);
}

static void tell_call(struct story *story, char *word)
{
	struct call_event call = { story->call_stack, .depth = story->depths[story->call_stack]++ };

	if (word[0] >= '0' && word[0] <= '9')
		call.duration_ns = strtoul(word, &word, 10) * NS_PER_US;
	call.flags = word[0] == '?'   ? CALL_CONTEXT
		     : word[0] == '^' ? CALL_CONTEXT | CALL_INHERITED
		     : word[0] == '*' ? CALL_RESUME
				      : 0;
	word[strlen(word) - 1] = '\0';
	call.function = story__function(story, word + (call.flags || call.duration_ns));
	story__push(story, (struct event){ EVENT_CALL, .call = call });
}

static const char hows[] = { [HOW_YIELD] = 'y', [HOW_EXCEPTION] = 'x', [HOW_UNKNOWN] = '?' };

static void tell_return(struct story *story, char how)
{
	struct call_event call = { story->call_stack, .depth = --story->depths[story->call_stack] };

	while (hows[call.how] != how)
		call.how++;
	story__push(story, (struct event){ EVENT_RETURN, .call = call });
}

static struct event event_for(struct story *story, const char *word)
{
	struct event *out = &story->last_out[story->tid % STORY_IDS];

	if (text__starts_with(word, "out"))
		return *out = (struct event){ EVENT_SCHED_OUT, .ts = story->now,
					      .sched.reason =
						      word[3] ? WAIT_PREEMPTED : WAIT_SLEEP };
	if (!strcmp(word, "in"))
		return (struct event){ EVENT_SCHED_IN,
				       .sched = { .reason = out->sched.reason,
						  .duration_ns = story->now - out->ts } };
	if (text__starts_with(word, "fork:"))
		return (struct event){ EVENT_FORK, .fork = { strtoul(word + 5, NULL, 10),
							     strtoul(word + 5, NULL, 10) } };
	if (!strcmp(word, "exec"))
		return (struct event){ EVENT_EXEC, .exec.argv = { "ls\0-l", 6 } };
	if (!strcmp(word, "exit"))
		return (struct event){ EVENT_EXIT, .exit.last_thread = story->pid == story->tid };
	if (!strcmp(word, "lost"))
		return (struct event){ EVENT_LOST, .loss = { 3, "the buffer was full" } };
	if (!strcmp(word, "gap"))
		return (struct event){ EVENT_GAP, .gap = { NS_PER_MS, "over budget" } };
	if (!strcmp(word, "start"))
		return (struct event){ .kind = EVENT_START };
	assert_string_equal(word, "end");
	return (struct event){ .kind = EVENT_END };
}

static void tell_word(struct story *story, char *word)
{
	char *end;
	u32 number = strtoul(word + 1, &end, 10);

	if (text__ends_with(word, "(")) {
		tell_call(story, word);
	} else if (word[0] == ')') {
		tell_return(story, word[1]);
	} else if (word[0] == '+') {
		story->now += number * NS_PER_US;
	} else if (word[0] == '#') {
		story->pid = number;
		story->call_stack = story->tid = *end ? strtoul(end + 1, NULL, 10) : number;
	} else if (word[0] == '~') {
		story->call_stack = number;
	} else if (word[0] == '=') {
		story->depths[story->call_stack] = number;
	} else {
		story__push(story, event_for(story, word));
	}
}

void story__tell(struct story *story, const char *words)
{
	cleanup(free) char *copy = xstrdup(words);

	for (char *rest = copy; rest && *rest;)
		tell_word(story, strsep(&rest, " "));
}

void story__ramble(struct story *story)
{
	static const char *const words[] = {
		"a(", "b(", "c(",  "?a(", "3<b(", "*n(",  ")",	  ")",	")y",
		")?", "+1", "+3",  "#1",  "#1.2", "#3.2", "#3",	  "~4", "~2",
		"=0", "=2", "out", "in",  "lost", "exit", "exec",
	};
	u64 random = 1;

	story__tell(story, "start");
	for (int i = 0; i < 50000; i++) {
		random = random * 6364136223846793005 + 1;
		story__tell(story, words[(random >> 33) % ARRAY_SIZE(words)]);
	}
	story__tell(story, "end");
}

const char *story__printed(struct story *story)
{
	FILE *file = story->out.file;
	off_t size = lseek(fileno(file), 0, SEEK_END);

	free(story->text);
	story->text = xcalloc(size + 1, 1);
	assert_int_equal(pread(fileno(file), story->text, size, 0), size);
	assert_int_equal(ftruncate(fileno(file), 0), 0);
	assert_int_equal(lseek(fileno(file), 0, SEEK_SET), 0);
	return story->text;
}

int story__catch_stderr(struct story *story)
{
	int saved = dup(STDERR_FILENO);

	assert_int_equal(dup2(fileno(story->out.file), STDERR_FILENO), STDERR_FILENO);
	return saved;
}

const char *story__release_stderr(struct story *story, int saved)
{
	dup2(saved, STDERR_FILENO);
	close(saved);
	return story__printed(story);
}

struct echo {
	struct sink sink;
	struct story *story;
	u32 tid;
	u32 depths[STORY_IDS];
	u64 last_ts;
};

static void echo_call(struct echo *echo, const struct event *event, struct strbuf *buf)
{
	const struct call_event *call = &event->call;

	if (event->kind == EVENT_CALL) {
		assert_int_equal(call->depth, echo->depths[call->stack_id]++);
		strbuf__printf(buf, "%s%s(", call->flags & CALL_CONTEXT ? "?" : "",
			       catalog__function(echo->story->catalog, call->function)->name);
		return;
	}
	assert_int_equal(call->depth, --echo->depths[call->stack_id]);
	strbuf__printf(buf, ")%.1s%" PRIu64, &hows[call->how], call__seen_ns(call) / NS_PER_US);
	if (call->off_cpu_ns)
		strbuf__printf(buf, "/%" PRIu64, call->off_cpu_ns / NS_PER_US);
}

static int echo_event(struct sink *sink, const struct event *event)
{
	static const char *const words[NR_EVENT_KINDS] = {
		[EVENT_START] = "start",   [EVENT_END] = "end",	  [EVENT_SCHED_OUT] = "out",
		[EVENT_SCHED_IN] = "in",   [EVENT_FORK] = "fork", [EVENT_EXEC] = "exec",
		[EVENT_EXIT] = "exit",	   [EVENT_LOST] = "lost", [EVENT_GAP] = "gap",
		[EVENT_SAMPLE] = "sample",
	};
	struct echo *echo = container_of(sink, struct echo, sink);
	struct stack stack = catalog__stack(echo->story->catalog, event->stack);
	struct strbuf *buf = &echo->story->out.buf;

	assert_true(event->ts >= echo->last_ts);
	echo->last_ts = event->ts;
	if (event->tid != echo->tid && event->kind != EVENT_END)
		strbuf__printf(buf, "#%u ", echo->tid = event->tid);
	if (event->kind == EVENT_CALL || event->kind == EVENT_RETURN)
		echo_call(echo, event, buf);
	else
		strbuf__puts(buf, event->kind == EVENT_SYSCALL ? event->syscall.name
							       : words[event->kind]);
	for (size_t i = 0; i < stack.len; i++)
		strbuf__printf(
			buf, ":%s",
			catalog__function(echo->story->catalog, stack.frames[i].function)->name);
	strbuf__putc(buf, ' ');
	return output__flush(&echo->story->out);
}

static void free_echo(struct sink *sink)
{
	free(container_of(sink, struct echo, sink));
}

struct sink *story__echo(struct story *story)
{
	struct echo *echo = xnew(struct echo);

	*echo = (struct echo){ { echo_event, .free = free_echo }, story, .tid = 1 };
	return &echo->sink;
}
