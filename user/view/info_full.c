// SPDX-License-Identifier: MIT
/* The `info` view. */
#include <time.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/units.h"
#include "view/describe.h"
#include "view/info.h"
#include "view/jsonl.h"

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
		jsonl__put_process(&json, &p->about);
		if (p->exited && !p->exit_unseen)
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
	scoped(strbuf__free) struct strbuf text = {};
	const char *separator = ", with";

	strbuf__puts(&text, units__count(summary->events).text);
	for (size_t kind = 0; kind < NR_EVENT_KINDS; kind++) {
		u64 count =
			summary->counts[kind] - (kind == EVENT_CALL ? summary->context_frames : 0);

		if (!event_types[kind].noun || !count)
			continue;
		strbuf__printf(&text, "%s %s %s%s", separator, units__count(count).text,
			       event_types[kind].noun, units__plural(count));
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
	info__say_shortfalls(summary, out, print_field);
}

static void print_process(const struct summary_process *process, size_t depth, struct output *out)
{
	scoped(strbuf__free) struct strbuf state = {};

	if (process->about.reason)
		strbuf__printf(&state, "  [not traced: %s", process->about.reason);
	else
		strbuf__printf(&state, "  [Python %s, %s", process->about.version ?: "?",
			       process->about.method ?: "?");
	if (process->exited && process->signal) {
		strbuf__puts(&state, "; killed by ");
		describe__signal(&state, process->signal);
	} else if (process->exit_unseen) {
		strbuf__puts(&state, "; ended");
	} else if (process->exited) {
		strbuf__printf(&state, "; status %u", process->status);
	}
	strbuf__putc(&state, ']');

	strbuf__printf(&out->buf, "%8u  ", process->pid);
	strbuf__pad(&out->buf, ' ', 2 * MIN(depth, 40));
	output__put(out, COLOR_NONE, process->about.command ?: "");
	output__put(out, process->about.reason ? COLOR_RED : COLOR_DIM, state.data);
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
	scoped(hashmap__drop) struct hashmap latest = {};

	for (size_t i = 1; i <= summary->processes.len; i++) {
		const struct summary_process *process = &summary->processes.items[i - 1];

		all[i].parent = hashmap__slot(&latest, process->about.parent_pid)->value;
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
