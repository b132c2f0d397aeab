// SPDX-License-Identifier: MIT
#include "view/describe.h"

#include <inttypes.h>
#include <signal.h>

#include "base/clock.h"
#include "base/units.h"

#define MAX_ERRNO 4095
/* Any wake-up takes a little while to reach a CPU. */
#define NOTABLE_RUNNABLE_NS NS_PER_MS

void describe__signal(struct strbuf *out, u32 signal)
{
	const char *name = sigabbrev_np((int)signal);

	if (name)
		strbuf__printf(out, "SIG%s", name);
	else
		strbuf__printf(out, "signal %u", signal);
}

void describe__location(struct strbuf *out, const struct function *function, u32 line)
{
	strbuf__puts(out, function->file);
	if (function->file[0] && (line || function->line))
		strbuf__printf(out, ":%u", line ?: function->line);
}

void describe__frame(struct strbuf *out, const struct catalog *catalog, struct frame frame)
{
	const struct function *function = catalog__function(catalog, frame.function);

	strbuf__puts(out, function->name);
	if (function->file[0]) {
		strbuf__puts(out, " (");
		describe__location(out, function, frame.line);
		strbuf__putc(out, ')');
	}
}

void describe__path(struct strbuf *out, const struct catalog *catalog, stack_ref ref, size_t first)
{
	struct stack stack = catalog__stack(catalog, ref);
	const char *separator = "";
	bool skipping = false, in_own = true;

	for (size_t i = first; i < stack.len; i++, separator = " > ") {
		const struct function *function =
			catalog__function(catalog, stack.frames[i].function);
		bool is_own = function->origin == ORIGIN_OWN;
		/* What own code has called, and where it all ends, still tell something. */
		bool shown = is_own || in_own || i == stack.len - 1;

		if (shown || !skipping)
			strbuf__printf(out, "%s%s", separator, shown ? function->name : "..");
		skipping = !shown;
		in_own = is_own;
	}
}

const struct function *describe__culprit(const struct catalog *catalog, stack_ref ref)
{
	struct stack stack = catalog__stack(catalog, ref);
	const struct function *innermost = NULL;

	for (size_t i = stack.len; i--;) {
		const struct function *function =
			catalog__function(catalog, stack.frames[i].function);

		if (function->kind == FRAME_PYTHON && function->origin == ORIGIN_OWN)
			return function;
		if (function->kind == FRAME_PYTHON && !innermost)
			innermost = function;
	}
	return innermost;
}

static void put_words(struct strbuf *out, const struct word_list *words)
{
	for (const char *word = NULL; (word = word_list__next(words, word));)
		strbuf__printf(out, "%s%s", word == words->data ? "" : " ", word);
}

static void put_syscall(struct strbuf *out, const struct syscall_event *syscall)
{
	bool failed = syscall->result < 0 && syscall->result >= -MAX_ERRNO;
	const char *error = failed ? strerrorname_np((int)-syscall->result) : NULL;

	strbuf__printf(out, "syscall:%s(%s) = ", syscall->name ?: "?", syscall->path ?: "");
	if (syscall->result == -ERESTART)
		strbuf__puts(out, "? (restarted)");
	else if (syscall->unfinished)
		strbuf__puts(out, "? (unfinished)");
	else if (error)
		strbuf__printf(out, "-%s", error);
	else if (syscall->result > UINT32_MAX)
		strbuf__printf(out, "%#" PRIx64, (u64)syscall->result);
	else
		strbuf__printf(out, "%" PRId64, syscall->result);
}

static void put_gil_wait(struct strbuf *out, const struct catalog *catalog,
			 const struct gil_event *gil)
{
	const struct function *running = describe__culprit(catalog, gil->holder_stack);

	strbuf__puts(out, "python:gil-wait");
	if (gil->holder_tid)
		strbuf__printf(out, " (held by %u%s%s)", gil->holder_tid, running ? " in " : "",
			       running ? running->name : "");
}

static void put_gc(struct strbuf *out, const struct gc_event *gc)
{
	strbuf__puts(out, "python:gc");
	if (gc->generation >= 0)
		strbuf__printf(out, " (generation %" PRId64 ")", gc->generation);
	if (gc->collected >= 0)
		strbuf__printf(out, " collected %" PRId64, gc->collected);
}

static void put_import(struct strbuf *out, const struct import_event *import)
{
	strbuf__printf(out, "python:import %s", import->module ?: "?");
	if (import->failed)
		strbuf__puts(out, " (failed)");
	if (import->compile_ns)
		strbuf__printf(out, " (%s compiling)", units__short_time(import->compile_ns).text);
}

static void put_stall(struct strbuf *out, const struct stall_event *stall)
{
	strbuf__printf(out, "python:stall (%s", stall_cause__name(stall->cause));
	if (stall->holder_tid)
		strbuf__printf(out, "%s %u", stall->cause == STALL_THREAD ? "" : " in thread",
			       stall->holder_tid);
	else if (stall->cause != STALL_THREAD && stall->cause != STALL_CPU)
		strbuf__printf(out, "%s %s",
			       stall->cause == STALL_MANY ? " like"
			       : stall->cause == STALL_GC ? " in"
							  : "",
			       stall->task ?: "?");
	strbuf__puts(out, stall->unseen ? ", longer than was seen)" : ")");
}

static void put_crash(struct strbuf *out, const struct crash_event *crash)
{
	u32 signal = crash->signal;

	strbuf__puts(out, "crash: ");
	describe__signal(out, signal);
	if (crash->out_of_memory)
		strbuf__puts(out, ", out of memory");
	else if (signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE)
		strbuf__printf(out, " at address 0x%" PRIx64, crash->address);
}

static void put_fields(struct strbuf *out, const struct catalog *catalog,
		       const struct field *fields, const void *base, u8 except);

static void put_value(struct strbuf *out, const struct catalog *catalog, const struct field *field,
		      const void *base)
{
	if (field->type == FIELD_LIST) {
		struct list list = field__value(field, base, struct list);

		strbuf__putc(out, '[');
		for (size_t i = 0; i < list.len; i++) {
			strbuf__puts(out, i ? ", " : "");
			put_fields(out, catalog, field->fields, list.items + i * field->item_size,
				   UINT8_MAX);
		}
		strbuf__putc(out, ']');
	} else if (field->type == FIELD_WORDS) {
		put_words(out, &field__value(field, base, struct word_list));
	} else if (field->type == FIELD_STACK) {
		describe__path(out, catalog, field__number(field, base), 0);
	} else if (field->type >= FIELD_TEXT || field__text(field, base, catalog)) {
		strbuf__puts(out, field__text(field, base, catalog) ?: "?");
	} else {
		strbuf__printf(out, field->type == FIELD_S64 ? "%" PRId64 : "%" PRIu64,
			       field__number(field, base));
	}
}

/* "(name=value, ...)", without the field at the offset `except`. */
static void put_fields(struct strbuf *out, const struct catalog *catalog,
		       const struct field *fields, const void *base, u8 except)
{
	const char *separator = "";

	strbuf__putc(out, '(');
	fields__for_each(fields, field) {
		if (field->offset == except)
			continue;
		strbuf__printf(out, "%s%s=", separator, field->name);
		put_value(out, catalog, field, base);
		separator = ", ";
	}
	strbuf__putc(out, ')');
}

/* For a kind that has no words of its own. */
static void put_row(struct strbuf *out, const struct catalog *catalog, const struct event *event)
{
	const struct event_type *type = &event_types[event->kind];

	strbuf__printf(out, "%s%s ", event__is(event, TRAIT_PYTHON) ? "python:" : "", type->name);
	put_fields(out, catalog, type->fields, event, type->duration);
}

static void put_exception(struct strbuf *out, const struct catalog *catalog,
			  const struct exception_event *exception)
{
	struct stack catcher = catalog__stack(catalog, exception->caught_in);

	strbuf__printf(out, "python:exception %s", exception->type ?: "?");
	if (exception->message && *exception->message)
		strbuf__printf(out, ": %s", exception->message);
	if (catcher.len)
		strbuf__printf(out, " (%s in %s)", exception->unsettled ? "last seen" : "caught",
			       catalog__function(catalog, catcher.frames->function)->name);
}

void describe__event(struct strbuf *out, const struct catalog *catalog, const struct event *event)
{
	switch (event->kind) {
	case EVENT_SCHED_OUT:
		return strbuf__printf(out, "linux:sched-out%s",
				      event->sched.reason == WAIT_PREEMPTED ? " (pre-empted)" : "");
	case EVENT_SCHED_IN:
		return strbuf__puts(out, "linux:sched-in");
	case EVENT_FORK:
		if (event->fork.child_pid == event->pid)
			return strbuf__printf(out, "linux:task-new (tid=%u)",
					      event->fork.child_tid);
		return strbuf__printf(out, "linux:task-new (pid=%u)", event->fork.child_pid);
	case EVENT_EXEC:
		strbuf__puts(out, "linux:exec (");
		put_words(out, &event->exec.argv);
		return strbuf__putc(out, ')');
	case EVENT_EXIT:
		return strbuf__puts(out, "linux:task-exit");
	case EVENT_NAME:
		return strbuf__printf(out, "python:%s %s", name_owner__name(event->name.owner),
				      event->name.name ?: "?");
	case EVENT_LOST:
		return strbuf__printf(out, "lost %s events: %s",
				      units__count(event->loss.count).text,
				      event->loss.cause ?: "cause unknown");
	case EVENT_GAP:
		return strbuf__printf(out, "gap, calls were not traced: %s",
				      event->gap.cause ?: "cause unknown");
	case EVENT_SAMPLE:
		return strbuf__puts(out, event->sample.idle ? "sample (off CPU)" : "sample");
	case EVENT_SYSCALL:
		return put_syscall(out, &event->syscall);
	case EVENT_GIL_WAIT:
		return put_gil_wait(out, catalog, &event->gil);
	case EVENT_GC:
		return put_gc(out, &event->gc);
	case EVENT_IMPORT:
		return put_import(out, &event->import);
	case EVENT_EXCEPTION:
		return put_exception(out, catalog, &event->exception);
	case EVENT_STALL:
		return put_stall(out, &event->stall);
	case EVENT_CRASH:
		return put_crash(out, &event->crash);
	default:
		return put_row(out, catalog, event);
	}
}

static void put_wait(struct strbuf *out, const struct sched_event *sched)
{
	if (sched->reason != WAIT_OTHER)
		strbuf__puts(out, wait_reason__name(sched->reason));
	if (sched->waker_tid)
		strbuf__printf(out, "%swoken by %u", out->len ? ", " : "", sched->waker_tid);
	if (sched->runnable_ns >= NOTABLE_RUNNABLE_NS)
		strbuf__printf(out, "%srunnable for %s", out->len ? ", " : "",
			       units__short_time(sched->runnable_ns).text);
}

void describe__details(struct strbuf *out, const struct event *event)
{
	if (event->kind == EVENT_SCHED_IN && event->sched.reason != WAIT_PREEMPTED) {
		put_wait(out, &event->sched);
	} else if (event->kind == EVENT_EXIT && event->exit.signal) {
		strbuf__puts(out, "killed by ");
		describe__signal(out, event->exit.signal);
	} else if (event->kind == EVENT_EXIT && event->exit.status) {
		strbuf__printf(out, "status %u", event->exit.status);
	}
}
