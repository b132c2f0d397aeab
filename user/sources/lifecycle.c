// SPDX-License-Identifier: MIT
#include "sources/lifecycle.h"

#include <sys/wait.h>

#include "base/alloc.h"
#include "decode/functions.h"
#include "decode/labels.h"
#include "decode/native_stacks.h"
#include "decode/stacks.h"
#include "proc/command_line.h"
#include "sources/gaps.h"
#include "sources/gil.h"
#include "sources/initial_stacks.h"
#include "sources/memory.h"
#include "sources/samples.h"
#include "sources/spans.h"
#include "sources/stalls.h"
#include "sources/thread_names.h"
#include "sources/timed_calls.h"
#include "sources/watch_samples.h"
#include "sources/watchlist.h"

static void forget_thread(struct stream *stream, u32 tid)
{
	stacks__forget_thread(stream, tid);
	native_stacks__forget_thread(stream, tid);
	samples__forget_thread(stream, tid);
	initial_stacks__forget_thread(stream, tid);
	gil_waits__forget_thread(stream, tid);
	spans__forget_thread(stream, tid);
	watch_samples__forget_thread(stream, tid);
	free(labels__take(stream, tid));
}

static void set_command(struct known_image *image, const char *command)
{
	free(image->command);
	image->command = command ? xstrdup(command) : NULL;
}

void lifecycle__examined(struct stream *stream, struct message *message)
{
	struct known_image *image = images__add(stream, message->image, message->python.pid);
	const struct config *config = &stream->programs->config;
	struct process_event *process;

	image->examined = true;
	if (!image->exited && (config->scope == SCOPE_TREE || message->python.interpreter))
		spaces__get(&stream->spaces, message->python.pid);
	if (!message->event)
		return;
	process = &message->event->process;
	if (!*process->command && image->command)
		process->command = image->command;
	else
		set_command(image, process->command);
	free(image->announcement);
	image->announcement = event__copy(message->event);
	if (process->reason)
		return;

	py_process__release(&image->python);
	image->python = message->python;
	message->python.interpreter = NULL;
	thread_names__look_soon(stream, image);
	watchlist__add(stream, image);
	if (image->number >= FIRST_ADOPTED_IMAGE && (config->idle || config->emits_calls))
		initial_stacks__gather(stream, image);
}

/* Only when its image ends is it certain that a program will not load an interpreter. */
static int announce_if_foreign(struct stream *stream, struct known_image *image, u64 now)
{
	struct event event = { EVENT_PROCESS, image->python.pid, image->python.pid, .ts = now };

	if (image->announcement || image->exited)
		return 0;
	event.process.parent_pid = image->parent_pid;
	event.process.command = image->command ?: "";
	event.process.reason =
		image->examined ? REASON_NOT_PYTHON : "it ended before it could be examined";
	return stream__push(stream, &event);
}

static int inherit(struct stream *stream, const struct fork_record *fork)
{
	struct known_image *parent = images__add(stream, fork->head.who.image, fork->head.who.pid);
	struct known_image *child = images__add(stream, fork->child.image, fork->child.pid);
	struct event *event;

	child->parent_pid = fork->head.who.pid;
	child->examined = true;
	set_command(child, parent->command);
	/* Outside a tree, nothing more is told of a vfork() child unless it becomes Python. */
	if (!fork->head.detail || stream->programs->config.scope == SCOPE_TREE)
		spaces__fork(&stream->spaces, child->parent_pid, fork->child.pid, fork->head.ts);
	if (fork->head.detail || !parent->announcement || !parent->announcement->process.version)
		return 0;

	if (parent->python.interpreter) {
		child->python.interpreter = interpreter__get(parent->python.interpreter);
		child->python.bias = parent->python.bias;
		thread_names__look_soon(stream, child);
		watchlist__inherit(stream, parent, child);
	}
	event = child->announcement = event__copy(parent->announcement);
	event->pid = event->tid = fork->child.pid;
	event->process.parent_pid = child->parent_pid;
	return stream__push(stream, event);
}

int lifecycle__decode_fork(struct stream *stream, const struct record *record, size_t size)
{
	const struct fork_record *fork = (const void *)record;
	struct event event = event_for(EVENT_FORK, record);
	int err;

	event.fork = (struct fork_event){ fork->child.pid, fork->child.tid };
	err = stream__push(stream, &event);
	if (fork->child.pid == record->who.pid)
		thread_names__look_soon(stream, images__find(stream, record->who.image));
	else if (fork->child.image && !err)
		err = inherit(stream, fork);
	return err;
}

/* The image may be NULL. */
static int end_image(struct stream *stream, struct known_image *image, u64 now)
{
	int err;

	if (!image)
		return 0;
	err = gaps__close(stream, image, now) ?: timed_calls__finish(stream, image->number, now);
	watchlist__remove(stream, image->number);
	pages__free_all(stream, image, now);
	return err;
}

int lifecycle__decode_exec(struct stream *stream, const struct record *record, size_t size)
{
	struct known_image *old =
		images__find(stream, ((const struct exec_record *)record)->old_image);
	struct known_image *image = images__add(stream, record->who.image, record->who.pid);
	scoped(strbuf__free) struct strbuf raw = functions__take_argv(image);
	scoped(strbuf__free) struct strbuf words = {}, command = {};
	struct event event = event_for(EVENT_EXEC, record);

	if (old) {
		image->parent_pid = old->parent_pid;
		old->exited = true;
	}
	/* Outside a tree, the exit of a program that is not Python goes untold. */
	if (stream->programs->config.scope != SCOPE_TREE)
		spaces__exit(&stream->spaces, record->who.pid);
	forget_thread(stream, record->who.tid);
	command_line__put(&command, raw.data, raw.len, ' ');
	set_command(image, strbuf__str(&command));
	command_line__put(&words, raw.data, raw.len, '\0');
	event.exec.argv = (struct word_list){ strbuf__str(&words), raw.len ? words.len + 1 : 0 };
	return stalls__decode_over(stream, record, size) ?: end_image(stream, old, record->ts) ?: stream__push(stream, &event);
}

int lifecycle__decode_exit(struct stream *stream, const struct record *record, size_t size)
{
	int status = (int)((const struct exit_record *)record)->wait_status;
	int err = stalls__decode_over(stream, record, size);
	struct known_image *image = images__find(stream, record->who.image);
	struct event event = event_for(EVENT_EXIT, record);

	forget_thread(stream, record->who.tid);
	if (image)
		free(hashmap__remove(&image->names, record->who.tid));
	if (image && record->detail) {
		err = err ?: end_image(stream, image, record->ts)
			      ?: announce_if_foreign(stream, image, record->ts);
		image->exited = true;
	}
	if (record->detail)
		spaces__exit(&stream->spaces, record->who.pid);
	event.exit.status = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
	event.exit.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
	event.exit.last_thread = record->detail;
	return err ?: stream__push(stream, &event);
}

static bool has_successor(struct stream *stream, const struct known_image *image)
{
	hashmap__for_each(&stream->images, entry) {
		const struct known_image *other = entry->pointer;

		if (other->python.pid == image->python.pid && !other->gone_ns && !other->exited)
			return true;
	}
	return false;
}

/* An exit may have gone untold: before the process was known to be Python, or with a full ring. */
int lifecycle__sweep(struct stream *stream)
{
	int err = 0;

	vec__for_each(&stream->gone, number) {
		struct known_image *image = images__find(stream, *number);

		if (!image->exited && !has_successor(stream, image))
			spaces__exit(&stream->spaces, image->python.pid);
		err = err ?: end_image(stream, image, stream->now);
	}
	return err ?: images__sweep(stream);
}

int lifecycle__finish(struct stream *stream, u64 now)
{
	hashmap__for_each(&stream->images, entry) {
		struct known_image *image = entry->pointer;
		int err = image->examined ? announce_if_foreign(stream, image, now) : 0;

		if (err)
			return err;
	}
	return 0;
}
