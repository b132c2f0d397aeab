// SPDX-License-Identifier: MIT
#include "view/jsonl.h"

#include "base/alloc.h"
#include "model/call_stacks.h"
#include "model/pairing.h"

struct jsonl {
	struct sink sink;
	struct catalog *catalog;
	struct output *out;
	struct call_stacks call_stacks;
	VEC(char *) frames; /* each function's members, ready to be copied */
};

void jsonl__put_frame(struct json *json, const struct catalog *catalog, struct frame frame)
{
	const struct function *function = catalog__function(catalog, frame.function);

	json__string(json, "function", function->name);
	json__string(json, "file", function->file);
	json__uint(json, "line", frame.line ?: function->line);
	json__string(json, "kind", frame_kind__name(function->kind));
}

void jsonl__put_stack(struct json *json, const char *key, const struct catalog *catalog,
		      stack_ref ref)
{
	struct stack stack = catalog__stack(catalog, ref);

	json__open_array(json, key);
	for (size_t i = 0; i < stack.len; i++) {
		json__open_object(json, NULL);
		jsonl__put_frame(json, catalog, stack.frames[i]);
		json__close_object(json);
	}
	json__close_array(json);
}

void jsonl__put_process(struct json *json, const struct process_event *process)
{
	json__uint(json, "parent_pid", process->parent_pid);
	json__string(json, "command", process->command);
	json__string(json, "executable", process->executable);
	json__string(json, "version", process->version);
	json__known(json, "cgroup", process->cgroup);
	placement__put_json(json, &process->placement);
	if (process->reason)
		json__string(json, "reason", process->reason);
	else
		json__string(json, "method", process->method);
}

static const char *members_of(struct jsonl *jsonl, function_ref function)
{
	char **members = vec__slot(&jsonl->frames, function);

	if (!*members) {
		struct strbuf buf = {};

		jsonl__put_frame(&(struct json){ .out = &buf }, jsonl->catalog,
				 (struct frame){ .function = function });
		*members = strbuf__detach(&buf);
	}
	return *members;
}

static void put_call(struct jsonl *jsonl, struct json *json, const struct event *event)
{
	const struct call_event *call = &event->call;

	json__raw(json, NULL, members_of(jsonl, call->function));
	json__uint(json, "depth", call->depth);
	json__uint(json, "stack_id", call->stack_id);
	if (call->flags & CALL_CONTEXT)
		json__bool(json, "context", true);
	if (event->kind == EVENT_CALL) {
		json__bool(json, "resume", call->flags & CALL_RESUME);
		if (call__shows_arguments(call))
			values__put_json(json, "args", &call->values);
		return;
	}
	if (call->flags & CALL_CONTEXT)
		json__raw(json, "duration_ns", "null");
	else
		json__uint(json, "duration_ns", call__seen_ns(call));
	json__string(json, "how", return_how__name(call->how));
	if (call->values.len)
		values__put_json(json, "values", &call->values);
}

static void put_sched(struct json *json, const struct event *event)
{
	json__uint(json, "cpu", event->sched.cpu);
	json__string(json, "reason", wait_reason__name(event->sched.reason));
	if (event->kind == EVENT_SCHED_OUT)
		return json__bool(json, "preempted", event->sched.reason == WAIT_PREEMPTED);
	json__uint(json, "runnable_ns", event->sched.runnable_ns);
	json__uint(json, "waker_tid", event->sched.waker_tid);
}

static void put_syscall(struct json *json, const struct event *event)
{
	json__string(json, "name", event->syscall.name);
	json__int(json, "result", event->syscall.result);
	if (event->syscall.result == -ERESTART)
		json__bool(json, "restarted", true);
	if (event->syscall.unfinished)
		json__bool(json, "unfinished", true);
	json__known(json, "path", event->syscall.path);
}

static void put_exception(struct json *json, const struct catalog *catalog,
			  const struct event *event)
{
	struct stack catcher = catalog__stack(catalog, event->exception.caught_in);

	json__string(json, "exception", event->exception.type);
	json__string(json, "message", event->exception.message);
	if (catcher.len) {
		json__open_object(json, "caught_in");
		jsonl__put_frame(json, catalog, *catcher.frames);
		json__close_object(json);
	} else {
		json__raw(json, "caught_in", "null");
	}
	if (event->exception.unsettled)
		json__bool(json, "unsettled", true);
}

static void put_stall(struct json *json, const struct stall_event *stall)
{

	json__string(json, "task", stall->task);
	json__string(json, "cause", stall_cause__name(stall->cause));
	json__string(json, "state", stall__state(stall));
	json__uint(json, "turn_ns", stall->turn_ns ?: stall->duration_ns);
	if (stall->holder_tid)
		json__uint(json, "holder_tid", stall->holder_tid);
	json__known(json, "unseen", stall__unseen(stall));
}

static void put_field(struct json *json, const struct catalog *catalog, const struct field *field,
		      const void *base)
{
	if (field->type == FIELD_LIST) {
		const struct list *list = &field__value(field, base, struct list);

		json__open_array(json, field->name);
		for (size_t i = 0; i < list->len; i++) {
			json__open_object(json, NULL);
			fields__for_each(field->fields, part)
				put_field(json, catalog, part, list->items + i * field->item_size);
			json__close_object(json);
		}
		json__close_array(json);
	} else if (field->type == FIELD_WORDS) {
		const struct word_list *words = &field__value(field, base, struct word_list);

		json__open_array(json, field->name);
		for (const char *word = NULL; (word = word_list__next(words, word));)
			json__string(json, NULL, word);
		json__close_array(json);
	} else if (field->type == FIELD_STACK) {
		jsonl__put_stack(json, field->name, catalog, field__number(field, base));
	} else if (field->type >= FIELD_TEXT || field__text(field, base, catalog)) {
		json__string(json, field->name, field__text(field, base, catalog));
	} else if (field->type == FIELD_BOOL) {
		json__bool(json, field->name, field__number(field, base));
	} else if (field->type == FIELD_S64) {
		json__int(json, field->name, (s64)field__number(field, base));
	} else {
		json__uint(json, field->name, field__number(field, base));
	}
}

void jsonl__put_fields(struct json *json, const struct catalog *catalog, const struct event *event)
{
	event__for_each_detail(event, field)
		put_field(json, catalog, field, event);
}

/* Most kinds get a member for each field of their row. */
static void put_members(struct jsonl *jsonl, struct json *json, const struct event *event)
{
	switch (event->kind) {
	case EVENT_CALL:
	case EVENT_RETURN:
		return put_call(jsonl, json, event);
	case EVENT_SCHED_OUT:
	case EVENT_SCHED_IN:
		return put_sched(json, event);
	case EVENT_EXIT:
		if (event->exit.signal)
			json__uint(json, "signal", event->exit.signal);
		else if (!event->exit.unseen)
			json__uint(json, "status", event->exit.status);
		return;
	case EVENT_PROCESS:
		return jsonl__put_process(json, &event->process);
	case EVENT_NAME:
		json__string(json, "of", name_owner__name(event->name.owner));
		return json__string(json, "name", event->name.name);
	case EVENT_SAMPLE:
		json__uint(json, "weight_ns", event->sample.weight_ns);
		json__bool(json, "idle", event->sample.idle);
		if (event->sample.idle)
			json__string(json, "reason", wait_reason__name(event->sample.reason));
		return;
	case EVENT_SYSCALL:
		return put_syscall(json, event);
	case EVENT_GC:
		if (event->gc.generation >= 0)
			json__int(json, "generation", event->gc.generation);
		if (event->gc.collected >= 0)
			json__int(json, "collected", event->gc.collected);
		return;
	case EVENT_EXCEPTION:
		return put_exception(json, jsonl->catalog, event);
	case EVENT_STALL:
		return put_stall(json, &event->stall);
	default:
		return jsonl__put_fields(json, jsonl->catalog, event);
	}
}

/* "fork" and "exit" are kept for processes. */
static const char *type_of(const struct event *event)
{
	if (event->kind == EVENT_FORK && event->fork.child_pid == event->pid)
		return "thread_start";
	if (event->kind == EVENT_EXIT && !event->exit.last_thread)
		return "thread_exit";
	return event_types[event->kind].name;
}

static u64 time_of(const struct event *event)
{
	if (event->kind == EVENT_STALL)
		return stall__end_ns(event);
	return event->kind == EVENT_CALL ? call__start_ns(event) : event->ts;
}

struct json jsonl__open_event(struct output *out, const struct event *event)
{
	struct json json = json__open_line(&out->buf, type_of(event));

	json__uint(&json, "ts_ns", time_of(event));
	json__uint(&json, "pid", event->pid);
	json__uint(&json, "tid", event->tid);
	if (out->wall_clock)
		json__uint(&json, "unix_time_ns", time_of(event) + out->unix_offset_ns);
	return json;
}

static void put_line(struct jsonl *jsonl, const struct event *event)
{
	struct json json = jsonl__open_event(jsonl->out, event);
	const u64 *duration = event__duration(event);

	put_members(jsonl, &json, event);
	if (duration)
		json__uint(&json, "duration_ns", *duration);
	if (event__is(event, TRAIT_LOCATED) || event->stack)
		jsonl__put_stack(&json, "stack", jsonl->catalog,
				 call_stacks__stack(&jsonl->call_stacks, jsonl->catalog, event));
	json__close_line(&json);
}

static int push(struct sink *sink, const struct event *event)
{
	struct jsonl *jsonl = container_of(sink, struct jsonl, sink);

	if (event->kind == EVENT_START)
		jsonl->out->unix_offset_ns = event->start.unix_time_ns - event->ts;
	if (event->kind != EVENT_START && event->kind != EVENT_END && event->kind != EVENT_EVIDENCE)
		put_line(jsonl, event);
	call_stacks__track(&jsonl->call_stacks, event);
	return event->kind == EVENT_END ? output__flush(jsonl->out) : output__commit(jsonl->out);
}

static int flush(struct sink *sink, u64 now)
{
	return output__flush(container_of(sink, struct jsonl, sink)->out);
}

static void release(struct sink *sink)
{
	struct jsonl *jsonl = container_of(sink, struct jsonl, sink);

	vec__free_all(&jsonl->frames);
	call_stacks__free(&jsonl->call_stacks);
	free(jsonl);
}

struct sink *jsonl__new(struct catalog *catalog, struct output *out)
{
	struct jsonl *jsonl = xnew(struct jsonl);

	jsonl->sink = (struct sink){ push, flush, .free = release };
	jsonl->catalog = catalog;
	jsonl->out = out;
	call_stacks__init(&jsonl->call_stacks, 0, 0);
	return &jsonl->sink;
}
