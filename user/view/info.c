// SPDX-License-Identifier: MIT
#include "view/info.h"

#include <string.h>
#include <time.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/units.h"
#include "view/describe.h"
#include "view/jsonl.h"

#define MAX_COMMAND_SHOWN 40
#define MAX_NAMED	  20 /* untraced processes with one reason, on stderr */

/* Prints one sentence, under a heading where the view has any. */
typedef void (*say_fn)(struct output *out, const char *heading, const char *sentence);

static const char *plural(u64 count)
{
	return count == 1 ? "" : "s";
}

static void say_shortfalls(const struct summary *summary, struct output *out, say_fn say)
{
	vec__for_each(&summary->losses, loss) {
		cleanup(free) char *text =
			xasprintf("%s event%s: %s", units__count(loss->count).text,
				  plural(loss->count), loss->cause);
		say(out, "lost", text);
	}
	vec__for_each(&summary->gaps, gap) {
		cleanup(free) char *text =
			xasprintf("calls were not traced for %s, in %s gap%s: %s",
				  units__short_time(gap->duration_ns).text,
				  units__count(gap->count).text, plural(gap->count), gap->cause);
		say(out, "gaps", text);
	}
	vec__for_each(&summary->notes, note) {
		cleanup(free) char *text = note->count > 1
						   ? xasprintf("%s (%s times)", note->cause,
							       units__count(note->count).text)
						   : xstrdup(note->cause);
		say(out, "note", text);
	}
}

static void say_on_stderr(struct output *out, const char *heading, const char *sentence)
{
	notify("%s: %s", heading, sentence);
}

static void put_short_command(struct strbuf *out, const char *command)
{
	size_t len = strnlen(command, MAX_COMMAND_SHOWN);

	while (len && (command[len] & 0xc0) == 0x80)
		len--;
	strbuf__printf(out, " (%.*s%s)", (int)len, command, command[len] ? "..." : "");
}

static void notify_reason(const struct summary *summary, const char *reason)
{
	scoped(strbuf__free) struct strbuf who = {};
	size_t count = 0;

	vec__for_each(&summary->processes, process) {
		if (!process->reason || strcmp(process->reason, reason) != 0 || ++count > MAX_NAMED)
			continue;
		strbuf__printf(&who, "%spid %u", who.len ? ", " : "", process->pid);
		if (process->command && process->command[0])
			put_short_command(&who, process->command);
	}
	if (count > MAX_NAMED)
		strbuf__printf(&who, " and %zu more", count - MAX_NAMED);
	notify("not traced: %s: %s", strbuf__str(&who), reason);
}

static void notify_untraced(const struct summary *summary)
{
	scoped(intern__free) struct intern reasons = {};

	vec__for_each(&summary->processes, process)
		if (process->reason)
			intern__add(&reasons, process->reason, strlen(process->reason));
	vec__for_each(&reasons.all, reason)
		notify_reason(summary, reason->data);
	if (summary->forgotten_untraced)
		notify("not traced: %s more processes",
		       units__count(summary->forgotten_untraced).text);
}

/* NULL if something was captured, or nothing was to be expected. */
static const char *why_nothing(const struct summary *summary)
{
	const u64 *counts = summary->counts;
	u64 extra = counts[EVENT_SYSCALL] + counts[EVENT_GIL_WAIT] + counts[EVENT_GC] +
		    counts[EVENT_IMPORT] + counts[EVENT_EXCEPTION] + counts[EVENT_CRASH];

	if (summary->aggregated || counts[EVENT_SAMPLE] || extra ||
	    counts[EVENT_CALL] > summary->context_frames)
		return NULL;
	if (!summary->traced)
		return counts[EVENT_PROCESS] ? "no process could be traced"
					     : "no Python process was found";
	if (summary->lost)
		return "the events were lost";
	if (summary->start.call_mode == CALLS_EXACT)
		return "no Python function was called, or none that the filters select; the target may be idle";
	if (summary->start.call_mode == CALLS_SAMPLED)
		return "no thread was running Python code when sampled; --idle shows where threads wait";
	if (summary->events && !summary->start.extra_events)
		return NULL;
	return "none of the requested events happened";
}

void info__notify(const struct summary *summary)
{
	scoped(strbuf__free) struct strbuf line = {};
	const char *why = why_nothing(summary);

	if (summary->aggregated)
		strbuf__printf(&line, "%s call%s counted, ", units__count(summary->aggregated).text,
			       plural(summary->aggregated));
	notify("%s%s event%s, %s lost, %s process%s traced in %s", strbuf__str(&line),
	       units__count(summary->events).text, plural(summary->events),
	       units__count(summary->lost).text, units__count(summary->traced).text,
	       summary->traced == 1 ? "" : "es",
	       units__short_time(summary__duration_ns(summary)).text);
	say_shortfalls(summary, NULL, say_on_stderr);
	notify_untraced(summary);
	if (why)
		notify("nothing was captured: %s", why);
}

static void put_causes(struct json *json, const char *key, const cause_list *causes)
{
	json__open_array(json, key);
	vec__for_each(causes, cause) {
		json__open_object(json, NULL);
		json__string(json, "cause", cause->cause);
		json__uint(json, "count", cause->count);
		if (cause->duration_ns)
			json__uint(json, "duration_ns", cause->duration_ns);
		json__close_object(json);
	}
	json__close_array(json);
}

int info__print_summary_line(const struct summary *summary, struct output *out)
{
	struct json json = json__open_line(&out->buf, "summary");

	json__uint(&json, "events", summary->events);
	json__uint(&json, "lost", summary->lost);
	json__open_array(&json, "untraced");
	vec__for_each(&summary->processes, process) {
		if (!process->reason)
			continue;
		json__open_object(&json, NULL);
		json__uint(&json, "pid", process->pid);
		json__string(&json, "reason", process->reason);
		json__string(&json, "command", process->command);
		json__close_object(&json);
	}
	json__close_array(&json);
	if (summary->forgotten_untraced)
		json__uint(&json, "more_untraced", summary->forgotten_untraced);
	if (summary->aggregated)
		json__uint(&json, "aggregated_calls", summary->aggregated);
	json__uint(&json, "duration_ns", summary__duration_ns(summary));
	put_causes(&json, "losses", &summary->losses);
	put_causes(&json, "gaps", &summary->gaps);
	put_causes(&json, "notes", &summary->notes);
	json__close_line(&json);
	return output__flush(out);
}

static const char *mode_name(u32 call_mode)
{
	return call_mode == CALLS_EXACT ? "exact" : call_mode == CALLS_SAMPLED ? "sampled" : "none";
}

static int print_json(const struct summary *summary, struct output *out)
{
	struct json json = json__open_line(&out->buf, "info");

	json__string(&json, "command", summary->start.command);
	json__string(&json, "host", summary->start.host);
	json__string(&json, "kernel", summary->start.kernel);
	json__uint(&json, "unix_time_ns", summary->start.unix_time_ns);
	json__uint(&json, "ts_ns", summary->start_ts);
	json__uint(&json, "duration_ns", summary__duration_ns(summary));
	json__string(&json, "calls", mode_name(summary->start.call_mode));
	json__uint(&json, "sample_hz", summary->start.sample_hz);
	json__close_line(&json);

	vec__for_each(&summary->processes, p) {
		json = json__open_line(&out->buf, "process");
		json__uint(&json, "pid", p->pid);
		jsonl__put_process(&json, &(struct process_event){
						  p->parent_pid, p->command, p->executable,
						  p->cgroup, p->version, p->method, p->reason });
		if (p->exited)
			json__uint(&json, p->signal ? "signal" : "status", p->signal ?: p->status);
		json__close_line(&json);
	}
	return info__print_summary_line(summary, out);
}

static void print_field(struct output *out, const char *heading, const char *value)
{
	output__color_on(out, COLOR_BOLD);
	strbuf__printf(&out->buf, "%-10s", heading);
	output__color_off(out, COLOR_BOLD);
	output__put(out, COLOR_NONE, value);
	strbuf__putc(&out->buf, '\n');
}

static void print_counts(const struct summary *summary, struct output *out)
{
	static const char *const names[NR_EVENT_KINDS] = {
		[EVENT_CALL] = "call",		[EVENT_SCHED_OUT] = "wait",
		[EVENT_SAMPLE] = "sample",	[EVENT_SYSCALL] = "system call",
		[EVENT_GIL_WAIT] = "GIL wait",	[EVENT_GC] = "collection",
		[EVENT_IMPORT] = "import",	[EVENT_EXCEPTION] = "exception",
		[EVENT_CRASH] = "fatal signal",
	};
	scoped(strbuf__free) struct strbuf text = {};
	const char *separator = ", with";

	strbuf__puts(&text, units__count(summary->events).text);
	for (size_t kind = 0; kind < NR_EVENT_KINDS; kind++) {
		u64 count =
			summary->counts[kind] - (kind == EVENT_CALL ? summary->context_frames : 0);

		if (!names[kind] || !count)
			continue;
		strbuf__printf(&text, "%s %s %s%s", separator, units__count(count).text,
			       names[kind], plural(count));
		separator = ",";
	}
	print_field(out, "events", text.data);
}

static void print_fields(const struct summary *summary, struct output *out)
{
	time_t seconds = (time_t)(summary->start.unix_time_ns / NS_PER_SEC);
	char text[64] = "";
	struct tm local;

	print_field(out, "command", summary->start.command);
	print_field(out, "host", summary->start.host);
	print_field(out, "kernel", summary->start.kernel);
	if (localtime_r(&seconds, &local))
		strftime(text, sizeof(text), "%F %T %z", &local);
	print_field(out, "started", text);
	print_field(out, "duration", units__short_time(summary__duration_ns(summary)).text);
	snprintf(text, sizeof(text), "sampled at %u Hz", summary->start.sample_hz);
	print_field(out, "calls",
		    summary->start.call_mode == CALLS_SAMPLED
			    ? text
			    : mode_name(summary->start.call_mode));
	print_counts(summary, out);
	if (!summary->losses.len)
		print_field(out, "lost", "nothing");
	say_shortfalls(summary, out, print_field);
}

static void print_process(const struct summary_process *process, size_t depth, struct output *out)
{
	scoped(strbuf__free) struct strbuf state = {};

	if (process->reason)
		strbuf__printf(&state, "  [not traced: %s", process->reason);
	else
		strbuf__printf(&state, "  [Python %s, %s", process->version ?: "?",
			       process->method ?: "?");
	if (process->exited && process->signal) {
		strbuf__puts(&state, "; killed by ");
		describe__signal(&state, process->signal);
	} else if (process->exited) {
		strbuf__printf(&state, "; status %u", process->status);
	}
	strbuf__putc(&state, ']');

	strbuf__printf(&out->buf, "%8u  ", process->pid);
	strbuf__pad(&out->buf, ' ', 2 * MIN(depth, 40));
	output__put(out, COLOR_NONE, process->command ?: "");
	output__put(out, process->reason ? COLOR_RED : COLOR_DIM, state.data);
	strbuf__putc(&out->buf, '\n');
}

/* Entry 0 is above all; entry i stands for process i - 1. */
struct relatives {
	size_t parent, first_child, next_sibling, depth;
};

/* A parent is the latest earlier process with that pid, so reused pids make no cycles. */
static struct relatives *find_relatives(const struct summary *summary)
{
	struct relatives *all = xcalloc(summary->processes.len + 1, sizeof(*all));
	scoped(hashmap__free) struct hashmap latest = {};

	for (size_t i = 1; i <= summary->processes.len; i++) {
		const struct summary_process *process = &summary->processes.items[i - 1];

		all[i].parent = hashmap__slot(&latest, process->parent_pid)->value;
		all[i].depth = all[all[i].parent].depth + 1;
		hashmap__slot(&latest, process->pid)->value = i;
	}
	for (size_t i = summary->processes.len; i; i--) {
		all[i].next_sibling = all[all[i].parent].first_child;
		all[all[i].parent].first_child = i;
	}
	return all;
}

static size_t next_relative(const struct relatives *all, size_t i)
{
	if (all[i].first_child)
		return all[i].first_child;
	while (i && !all[i].next_sibling)
		i = all[i].parent;
	return all[i].next_sibling;
}

int info__print(const struct summary *summary, struct output *out)
{
	cleanup(free) struct relatives *all = NULL;

	if (out->json)
		return print_json(summary, out);
	print_fields(summary, out);
	strbuf__putc(&out->buf, '\n');
	output__put(out, COLOR_BOLD, "#    PID  COMMAND");
	strbuf__putc(&out->buf, '\n');
	all = find_relatives(summary);
	for (size_t i = next_relative(all, 0); i; i = next_relative(all, i))
		print_process(&summary->processes.items[i - 1], all[i].depth - 1, out);
	return output__flush(out);
}
