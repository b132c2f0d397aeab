// SPDX-License-Identifier: MIT
/*
 * The lives of processes and threads: fork, exec, exit, and what each process turned out to be. The
 * other sources hear of these from here.
 */
#include <sys/wait.h>

#include "base/alloc.h"
#include "decode/gaps.h"
#include "decode/parts.h"
#include "decode/texts.h"
#include "proc/command_line.h"
#include "records/lifecycle.h"
#include "sources/source.h"

static void set_command(struct known_image *image, const char *command)
{
	free(image->command);
	image->command = command ? xstrdup(command) : NULL;
}

/* By pid, the image of each process that the sinks take to be running. */
static struct hashmap *running(struct source_state *self)
{
	return self->own;
}

static void note_running(struct source_state *self, const struct known_image *image)
{
	if (self->opts->every_exit)
		hashmap__slot(running(self), image->python.pid)->value = image->number;
}

static int announce(struct source_state *self, struct message *message)
{
	message->event->ts = message->ts;
	return stream__push(self->stream, message->event);
}

static int examined(struct source_state *self, struct message *message)
{
	struct known_image *image = images__add(self->stream, message->image, message->python.pid);
	const struct config *config = &self->programs->config;
	struct process_event *process;

	image->examined = true;
	if (!image->exited && (config->scope == SCOPE_TREE || message->python.interpreter))
		spaces__get(&self->stream->spaces, message->python.pid);
	if (!message->event)
		return 0;
	process = &message->event->process;
	if (!*process->command && image->command)
		process->command = image->command;
	else
		set_command(image, process->command);
	free(image->announcement);
	image->announcement = event__copy(message->event);
	note_running(self, image);
	if (process->reason)
		return announce(self, message);

	py_process__release(&image->python);
	image->python = message->python;
	message->python.interpreter = NULL;
	image->found_ns = message->found_ns;
	return announce(self, message)
		       ?: image->exited ? 0
					: sources__call(self->all, found, image);
}

static int receive(struct source_state *self, struct message *message)
{
	struct known_image *image = images__find(self->stream, message->image);
	u64 now = message->ts;

	if (message->kind == MESSAGE_EXAMINED)
		return examined(self, message);
	if (message->kind == MESSAGE_EVENT)
		return announce(self, message);
	if (!image)
		return 0;
	if (message->kind == MESSAGE_LIFTED)
		return gaps__open(self->stream, image, now, message->cause)
			       ?: sources__call(self->all, lifted, image, &message->burst, now);
	if (message->kind == MESSAGE_RESUMED)
		return gaps__close(self->stream, image, now)
			       ?: sources__call(self->all, lifted, image, NULL, now);
	if (!image->gone_ns) {
		image->gone_ns = now;
		vec__push(&self->stream->gone, image->number);
	}
	return 0;
}

/* Only when its image ends is it certain that a program will not load an interpreter. */
static int announce_if_foreign(struct source_state *self, struct known_image *image, u64 now)
{
	struct event event = { EVENT_PROCESS, image->python.pid, image->python.pid, .ts = now };

	if (image->announcement || image->exited)
		return 0;
	event.process.parent_pid = image->parent_pid;
	event.process.command = image->command ?: "";
	event.process.reason =
		image->examined ? REASON_NOT_PYTHON : "it ended before it could be examined";
	return stream__push(self->stream, &event);
}

static int inherit(struct source_state *self, const struct fork_record *fork)
{
	struct known_image *parent =
		images__add(self->stream, fork->head.who.image, fork->head.who.pid);
	struct known_image *child = images__add(self->stream, fork->child.image, fork->child.pid);
	struct event *event;
	int err = 0;

	child->parent_pid = fork->head.who.pid;
	child->examined = parent->examined || parent->announcement;
	set_command(child, parent->command);
	/* Outside a tree, nothing more is told of a vfork() child unless it becomes Python. */
	if (!fork->head.detail || self->programs->config.scope == SCOPE_TREE)
		spaces__fork(&self->stream->spaces, child->parent_pid, fork->child.pid,
			     fork->head.ts);
	if (fork->head.detail || !parent->announcement || !parent->announcement->process.version)
		return 0;

	if (parent->python.interpreter) {
		child->python.interpreter = interpreter__get(parent->python.interpreter);
		child->python.bias = parent->python.bias;
		err = sources__call(self->all, forked, child, parent)
			      ?: sources__call(self->all, thread_began, child);
	}
	note_running(self, child);
	event = child->announcement = event__copy(parent->announcement);
	event->pid = event->tid = fork->child.pid;
	event->process.parent_pid = child->parent_pid;
	return err ?: stream__push(self->stream, event);
}

static int decode_fork(struct source_state *self, const struct record *record, size_t size)
{
	const struct fork_record *fork = (const void *)record;
	struct known_image *image = images__find(self->stream, record->who.image);
	struct event event = event_for(EVENT_FORK, record);
	int err;

	event.fork = (struct fork_event){ fork->child.pid, fork->child.tid };
	err = stream__push(self->stream, &event);
	if (err || !fork->child.image)
		return err;
	if (fork->child.pid != record->who.pid)
		return inherit(self, fork);
	return image && image->python.interpreter ? sources__call(self->all, thread_began, image)
						  : 0;
}

static int end_thread(struct source_state *self, const struct record *record)
{
	parts__forget_thread(self->stream, record->who.tid);
	return sources__end_thread(self->all, record);
}

/* The image may be NULL. */
static int end_image(struct source_state *self, struct known_image *image, u64 now)
{
	return image ? gaps__close(self->stream, image, now)
			       ?: sources__end_image(self->all, image, now)
		     : 0;
}

static int decode_exec(struct source_state *self, const struct record *record, size_t size)
{
	struct known_image *old =
		images__find(self->stream, ((const struct exec_record *)record)->old_image);
	struct known_image *image = images__add(self->stream, record->who.image, record->who.pid);
	cleanup(texts__free) struct texts *texts = texts__take(&image->texts, 0);
	struct strbuf *raw = &texts->parts[TEXT_ARGV].bytes;
	scoped(strbuf__free) struct strbuf words = {}, command = {};
	struct event event = event_for(EVENT_EXEC, record);

	if (old) {
		image->parent_pid = old->parent_pid;
		old->exited = true;
	}
	if (hashmap__find(running(self), record->who.pid))
		note_running(self, image);
	/* Outside a tree, the exit of a program that is not Python goes untold. */
	if (self->programs->config.scope != SCOPE_TREE)
		spaces__exit(&self->stream->spaces, record->who.pid);

	if (texts->parts[TEXT_ARGV].cut)
		strbuf__puts(raw, "...");
	command_line__put(&command, raw->data, raw->len, ' ');
	set_command(image, strbuf__str(&command));
	command_line__put(&words, raw->data, raw->len, '\0');
	event.exec.argv = (struct word_list){ strbuf__str(&words), raw->len ? words.len + 1 : 0 };
	return end_thread(self, record) ?: end_image(self, old, record->ts) ?: stream__push(self->stream, &event);
}

static int decode_exit(struct source_state *self, const struct record *record, size_t size)
{
	int status = (int)((const struct exit_record *)record)->wait_status;
	int err = end_thread(self, record);
	struct known_image *image = images__find(self->stream, record->who.image);
	struct event event = event_for(EVENT_EXIT, record);

	if (image && record->detail) {
		err = err ?: end_image(self, image, record->ts)
			      ?: announce_if_foreign(self, image, record->ts);
		image->exited = true;
	}
	if (record->detail) {
		spaces__exit(&self->stream->spaces, record->who.pid);
		hashmap__remove(running(self), record->who.pid);
	}
	event.exit.status = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
	event.exit.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
	event.exit.last_thread = record->detail;
	return err ?: stream__push(self->stream, &event);
}

static bool has_successor(struct source_state *self, const struct known_image *image)
{
	hashmap__for_each(&self->stream->images, entry) {
		const struct known_image *other = entry->pointer;

		if (other->python.pid == image->python.pid && !other->gone_ns && !other->exited)
			return true;
	}
	return false;
}

static int push_unseen_exit(struct source_state *self, const struct known_image *image)
{
	u32 pid = image->python.pid;

	if (hashmap__value(running(self), pid) != image->number)
		return 0;
	hashmap__remove(running(self), pid);
	return stream__push(self->stream,
			    &(struct event){ EVENT_EXIT, pid, pid,
					     .exit = { .last_thread = true, .unseen = true } });
}

/* An exit may have gone untold: before the process was known to be Python, or with a full ring. */
static int sweep(struct source_state *self, u64 now)
{
	int err = 0;

	vec__for_each(&self->stream->gone, number) {
		struct known_image *image = images__find(self->stream, *number);

		if (!image->exited && !has_successor(self, image))
			spaces__exit(&self->stream->spaces, image->python.pid);
		err = err ?: end_image(self, image, self->stream->now) ?: push_unseen_exit(self, image);
	}
	return err;
}

/* Announces the processes that still run, and never became Python. */
static int finish(struct source_state *self, u64 now)
{
	hashmap__for_each(&self->stream->images, entry) {
		struct known_image *image = entry->pointer;
		int err = image->examined ? announce_if_foreign(self, image, now) : 0;

		if (err)
			return err;
	}
	return 0;
}

static bool choose(struct source_state *self, struct programs *programs)
{
	programs__pick(programs, on_fork);
	programs__pick(programs, on_exec);
	programs__pick(programs, on_exit);
	return true;
}

static void release(void *state)
{
	hashmap__drop(state);
}

const struct source lifecycle_source = {
	.choose = choose,
	.decode = { [RECORD_FORK] = decode_fork,
		    [RECORD_EXEC] = decode_exec,
		    [RECORD_EXIT] = decode_exit },
	.receive = receive,
	.sweep = sweep,
	.finish = finish,
	.own = { sizeof(struct hashmap), release },
};
