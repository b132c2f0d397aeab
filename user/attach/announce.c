// SPDX-License-Identifier: MIT
#include "attach/announce.h"

#include "attach/containers.h"
#include "base/clock.h"
#include "base/text.h"
#include "proc/command_line.h"
#include "proc/proc.h"

static void post(const struct tracee *tracee, enum message_kind kind, struct event *event)
{
	if (event)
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

void announce__examined(const struct tracee *tracee)
{
	post(tracee, MESSAGE_EXAMINED, NULL);
}

void announce__lifted(const struct tracee *tracee, const char *cause)
{
	mailbox__post(tracee->all->mailbox,
		      (struct message){ MESSAGE_LIFTED, tracee->image, tracee->python,
					.cause = cause, .burst = tracee->spending.burst });
}

void announce__resumed(const struct tracee *tracee)
{
	post(tracee, MESSAGE_RESUMED, NULL);
}

void announce__gone(const struct tracee *tracee)
{
	post(tracee, MESSAGE_GONE, NULL);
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
