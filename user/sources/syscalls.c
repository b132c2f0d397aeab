// SPDX-License-Identifier: MIT
/* System calls, each with its file or peer. */
#include "arch/arch.h"
#include "decode/initial_stacks.h"
#include "decode/labels.h"
#include "decode/stacks.h"
#include "kernel/maps.h"
#include "records/syscall.h"
#include "sources/source.h"

/* A call that is under way when its process is found, or when the capture ends. */
struct open_syscall {
	struct who who;
	u64 start_ns;
	s64 number; /* negative while it is not known */
	stack_ref stack;
	char *path;
};

static int push(struct stream *stream, struct event *event, u32 number)
{
	char unnamed[32];

	event->syscall.name = arch__syscall_name(number);
	if (!event->syscall.name) {
		snprintf(unnamed, sizeof(unnamed), "syscall_%u", number);
		event->syscall.name = unnamed;
	}
	return stream__push(stream, event);
}

static int decode(struct source_state *self, const struct record *record, size_t size)
{
	const struct syscall_record *sent = (const void *)record;
	cleanup(free) char *label = labels__take(self->stream, record->who.tid);
	struct event event = event_for(EVENT_SYSCALL, record);

	event.stack = stacks__take(self->stream, record);
	event.syscall = (struct syscall_event){
		.path = record->detail ? label : NULL,
		.result = sent->result,
		.duration_ns = sent->duration_ns,
	};
	return push(self->stream, &event, sent->number);
}

static char *path_of(const struct config *config, struct descriptors *descriptors,
		     const struct blocked_call *call)
{
	struct syscall_traits traits = config->syscall[call->number];

	if (traits.class == SYSCALL_CONNECT)
		return descriptors__name(descriptors, call->arguments[0]);
	if (traits.class == SYSCALL_FILE || traits.class == SYSCALL_FILE_LOCK)
		return descriptors__name(descriptors, call->arguments[traits.argument]);
	return NULL;
}

static void describe(struct source_state *self, struct open_syscall *open,
		     struct descriptors *descriptors, const struct initial_stack *found)
{
	free(open->path);
	open->path = path_of(&self->programs->config, descriptors, &found->call);
	open->stack = found->stack;
}

static bool is_in_syscall(const struct config *config, const struct initial_stack *found)
{
	u64 number = found->call.number;

	return number < NR_SYSCALLS && !(config->gil && found->awaits_gil &&
					 config->syscall[number].class == SYSCALL_FUTEX);
}

static int find_open(struct source_state *self, struct known_image *image)
{
	scoped(descriptors__free) struct descriptors descriptors = { .pid = image->python.pid };
	scoped(vec__release) initial_stack_list stacks = {};

	initial_stacks__read(self->stream, image, &stacks);
	vec__for_each(&stacks, found) {
		struct open_syscall *open;

		if (!is_in_syscall(&self->programs->config, found))
			continue;
		open = source__thread(self, found->tid);
		open->who = (struct who){ found->pid, found->tid, image->number };
		open->start_ns = image->found_ns;
		open->number = found->call.number;
		describe(self, open, &descriptors, found);
	}
	return 0;
}

/* What the kernel has seen of a thread since replaces what it was found in. */
static bool read_thread(void *context, const void *key, const void *value)
{
	const struct thread *thread = value;
	struct open_syscall *open;

	if (thread->syscall_start_ns && thread->syscall_start_ns == thread->image.found_ns)
		return false;
	source__forget_thread(context, thread->who.tid);
	if (thread->syscall_start_ns) {
		open = source__thread(context, thread->who.tid);
		open->who = thread->who;
		open->start_ns = thread->syscall_start_ns;
		open->number = thread->has_last_syscall ? (s64)thread->last_syscall : -1;
	}
	return false;
}

/* The kernel sends a stack as a call returns. A thread that has moved on by now gets none. */
static void describe_open(struct source_state *self, struct known_image *image)
{
	scoped(descriptors__free) struct descriptors descriptors = { .pid = image->python.pid };
	scoped(vec__release) initial_stack_list stacks = {};

	initial_stacks__read_again(self->stream, image, &stacks);
	vec__for_each(&stacks, found) {
		struct open_syscall *open = hashmap__get(&self->threads, found->tid);

		if (!open || open->stack || !is_in_syscall(&self->programs->config, found))
			continue;
		open->number = open->number < 0 ? found->call.number : open->number;
		if (open->number == found->call.number ||
		    self->programs->config.syscall[found->call.number].class == SYSCALL_RESTART)
			describe(self, open, &descriptors, found);
	}
}

static int finish(struct source_state *self, u64 now)
{
	scoped(hashmap__drop) struct hashmap described = {};
	int err = bpf_map__visit(self->programs->bpf->maps.threads, read_thread, self);

	hashmap__for_each(&self->threads, entry) {
		struct open_syscall *open = entry->pointer;
		struct known_image *image = images__find(self->stream, open->who.image);
		struct event event = { EVENT_SYSCALL, open->who.pid, open->who.tid, .ts = now };

		if (!image || image->exited || open->start_ns >= now)
			continue;
		if (!open->stack && !hashmap__slot(&described, image->number)->value++)
			describe_open(self, image);
		event.stack = open->stack;
		event.syscall = (struct syscall_event){ .path = open->path,
							.duration_ns = now - open->start_ns,
							.unfinished = true };
		if (!err && open->number >= 0)
			err = push(self->stream, &event, open->number);
	}
	return err;
}

static void keep(struct source_state *self)
{
	hashmap__for_each(&self->threads, entry)
		catalog__keep_stack(self->stream->catalog,
				    ((struct open_syscall *)entry->pointer)->stack);
}

static void release(void *state)
{
	free(((struct open_syscall *)state)->path);
}

static bool choose(struct source_state *self, struct programs *programs)
{
	if (!(self->opts->extra_events & EXTRA_SYSCALL))
		return false;
	if (!self->opts->target.command)
		programs->config.finds_sleepers = programs->switches = true;
	programs__expect(programs, TRAFFIC_BRISK);
	programs__pick(programs, on_syscall);
	programs__pick(programs, on_syscall_return);
	return true;
}

const struct source syscalls_source = {
	.choose = choose,
	.decode = { [RECORD_SYSCALL] = decode },
	.found = find_open,
	.finish = finish,
	.keep = keep,
	.thread = { sizeof(struct open_syscall), release },
};
