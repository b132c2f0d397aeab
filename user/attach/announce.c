// SPDX-License-Identifier: MIT
#include "attach/announce.h"

#include "attach/containers.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"
#include "proc/command_line.h"
#include "proc/proc.h"

#define MAX_NAMED 3

static void post(const struct tracee *tracee, enum message_kind kind, struct event *event)
{
	event->pid = event->tid = tracee->python.pid;
	mailbox__post(tracee->all->mailbox,
		      (struct message){ kind, tracee->image, tracee->python, .event = event,
					.found_ns = tracee->state.found_ns });
}

/* What `read` gives, as valid text. */
static char *read_text(int (*read)(u32 pid, struct strbuf *out), u32 pid)
{
	scoped(strbuf__free) struct strbuf raw = {};
	struct strbuf text = {};

	if (read(pid, &raw))
		return NULL;
	text__put_bytes(&text, raw.data, raw.len);
	return strbuf__detach(&text);
}

void announce__process(const struct tracee *tracee, const char *reason)
{
	const struct interpreter *interpreter = tracee->python.interpreter;
	u32 pid = tracee->python.pid;
	cleanup(free) char *executable = read_text(proc__executable, pid);
	cleanup(free) char *cgroup = read_text(proc__cgroup, pid);
	scoped(placement__free) struct placement placement = containers__place(pid);
	scoped(strbuf__free) struct strbuf argv = {}, command = {}, why = {};
	struct event event = { .kind = EVENT_PROCESS };
	struct proc_status status = {};

	if (reason)
		text__put_bytes(&why, reason, strlen(reason));
	proc__status(pid, &status);
	proc__argv(pid, &argv);
	command_line__put(&command, argv.data, argv.len, ' ');
	event.process = (struct process_event){
		.parent_pid = status.parent_pid,
		.command = strbuf__str(&command),
		.executable = executable,
		.cgroup = cgroup,
		.version = interpreter ? interpreter->plan->version.text : NULL,
		.method = reason ? NULL : tracee__method(tracee),
		.reason = why.data,
		.placement = placement,
	};
	post(tracee, MESSAGE_EXAMINED, &event);
}

void announce__change(const struct tracee *tracee, enum message_kind kind, const char *cause)
{
	mailbox__post(tracee->all->mailbox,
		      (struct message){ kind, tracee->image, tracee->python, .cause = cause,
					.burst = tracee->spending.burst });
}

void announce__gap(const struct tracee *tracee, u64 since, const char *cause)
{
	struct event event = { .kind = EVENT_GAP, .gap = { clock__now() - since, cause } };

	post(tracee, MESSAGE_EVENT, &event);
}

void announce__note(const struct tracee *tracee, const char *text)
{
	scoped(strbuf__free) struct strbuf valid = {};
	struct event event = { .kind = EVENT_NOTE, .loss.count = 1 };

	text__put_bytes(&valid, text, strlen(text));
	event.loss.cause = valid.data;
	post(tracee, MESSAGE_EVENT, &event);
}

static bool is_traced(const struct tracee *tracee)
{
	return tracee->python.interpreter && !tracee->refused;
}

bool announce__has_python(const struct tracees *tracees)
{
	hashmap__for_each(&tracees->by_image, entry)
		if (is_traced(entry->pointer))
			return true;
	return false;
}

void announce__ready(const struct tracees *tracees, const char *word)
{
	scoped(hashmap__drop) struct hashmap named = {};
	scoped(strbuf__free) struct strbuf list = {};
	size_t count = 0;
	u32 pid = 0;

	hashmap__for_each(&tracees->by_image, entry) {
		const struct tracee *tracee = entry->pointer;
		const struct interpreter *interpreter = tracee->python.interpreter;

		if (!is_traced(tracee))
			continue;
		count++;
		pid = tracee->python.pid;
		if (!hashmap__slot(&named, interpreter->serial)->value++ && named.len <= MAX_NAMED)
			strbuf__printf(&list, "%s%s, Python %s, by %s", list.len ? "; " : "",
				       interpreter->path, interpreter->plan->version.text,
				       tracee__method(tracee));
	}
	if (named.len > MAX_NAMED)
		strbuf__printf(&list, "; %zu more interpreters", named.len - MAX_NAMED);

	if (!count)
		notify("%s: no Python process is among the targets so far; waiting for one", word);
	else if (count == 1)
		notify("%s: pid %u: %s", word, pid, list.data);
	else
		notify("%s: %zu processes: %s", word, count, list.data);
}
