// SPDX-License-Identifier: MIT
/*
 * A call is held back until its thread's next line, since it becomes one line if that is its own
 * return. A sched-out is held back until anyone's next line, so that what others did meanwhile
 * stands between it and its sched-in.
 */
#include "view/tree.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "model/call_stacks.h"
#include "view/lines.h"

/* The longest that a line is held back while there is anything else to do. */
#define PATIENCE_NS (100 * NS_PER_MS)
/* For a folded call, which seldom gets a line inside it: imports often take longer. */
#define FOLDED_PATIENCE_NS NS_PER_SEC

struct tree_frame {
	struct open_frame frame;
	struct fold fold;
	function_ref innermost; /* of the shown frames */
};

struct tree_thread {
	struct open_thread thread;
	enum {
		UNSEEN,
		STARTING,
		RUNNING
	} phase;
	bool is_out; /* its sched-out was printed */

	/* The call stack of its last line, and whether that line left frames open. */
	u32 call_stack;
	bool has_call_stack, call_stack_is_open;

	bool holds_call;
	struct call_event call;
	char *arguments; /* of that, or NULL */
	u32 call_depth;
	u64 call_ts, due_ts;
	TAILQ_ENTRY(tree_thread) holding;
};

struct tree {
	struct sink sink;
	struct tree_opts opts;
	struct lines lines;
	struct call_stacks call_stacks;
	bool has_calls;
	TAILQ_HEAD(holders, tree_thread) holding; /* in the order that they fall due */
	struct tree_thread *leaving;		  /* whose sched-out is held */
	struct event sched_out;
	u32 sched_out_depth;
};

static struct fold fold_of(const struct open_stack *call_stack)
{
	const struct tree_frame *top = call_stack__top(call_stack);

	return top ? top->fold : (struct fold){};
}

static u64 start_of(const struct event *event)
{
	u64 end = event->kind == EVENT_STALL ? stall__end_ns(event) : event->ts;
	const u64 *duration = event__duration(event);

	if (event->kind == EVENT_SAMPLE && event->sample.idle)
		duration = &event->sample.weight_ns;
	return duration ? end - MIN(*duration, end) : end;
}

/* Under the tree only the frames below the innermost Python frame are news. */
static void print_stack(struct tree *tree, struct line_place place, const struct event *event)
{
	const struct catalog *catalog = tree->lines.catalog;
	struct stack stack = catalog__stack(catalog, event->stack);
	enum libcalls libcalls = event->kind == EVENT_CRASH ? LIBCALLS_NEST : tree->opts.libcalls;
	bool under_tree = tree->has_calls && place.depth && event->kind != EVENT_CRASH;
	scoped(vec__release) VEC(struct frame) shown = {};
	struct fold fold = {};

	for (size_t i = 0; i < stack.len; i++) {
		const struct function *function =
			catalog__function(catalog, stack.frames[i].function);

		fold = fold__step(libcalls, fold, function);
		if (under_tree && function->kind == FRAME_PYTHON)
			shown.len = 0;
		else if (fold.shown)
			vec__push(&shown, stack.frames[i]);
	}
	place.depth++;
	while (shown.len)
		lines__frame(&tree->lines, place, shown.items[--shown.len]);
}

static void hold_call(struct tree *tree, struct tree_thread *thread, const struct event *event,
		      struct fold fold)
{
	struct tree_thread *earlier = TAILQ_LAST(&tree->holding, holders);

	thread->holds_call = thread->call_stack_is_open = true;
	thread->call = event->call;
	if (call__shows_arguments(&event->call)) {
		struct strbuf text = {};

		values__put_arguments(&text, &event->call.values);
		thread->arguments = strbuf__detach(&text);
	}
	thread->call_depth = fold.depth - 1;
	thread->call_ts = call__start_ns(event);
	thread->due_ts = event->ts + (fold.closed ? FOLDED_PATIENCE_NS : PATIENCE_NS);
	if (event->call.flags & CALL_CONTEXT)
		thread->due_ts = event->ts;
	while (earlier && earlier->due_ts > thread->due_ts)
		earlier = TAILQ_PREV(earlier, holders, holding);
	if (earlier)
		TAILQ_INSERT_AFTER(&tree->holding, earlier, thread, holding);
	else
		TAILQ_INSERT_HEAD(&tree->holding, thread, holding);
}

static void forget_call(struct tree *tree, struct tree_thread *thread)
{
	TAILQ_REMOVE(&tree->holding, thread, holding);
	thread->holds_call = false;
	free(take(thread->arguments));
}

static void release_call(struct tree *tree, struct tree_thread *thread)
{
	if (!thread->holds_call)
		return;
	lines__open(&tree->lines,
		    (struct line_place){ thread->thread.tid, thread->call_depth, thread->call_ts },
		    &thread->call, thread->arguments ?: "");
	forget_call(tree, thread);
}

static void release_sched_out(struct tree *tree)
{
	struct line_place place = { tree->sched_out.tid, tree->sched_out_depth,
				    tree->sched_out.ts };

	if (!tree->leaving)
		return;
	lines__event(&tree->lines, place, &tree->sched_out, NULL);
	print_stack(tree, place, &tree->sched_out);
	take(tree->leaving)->is_out = true;
}

static void release_old_calls(struct tree *tree, u64 now, const struct tree_thread *except)
{
	struct tree_thread *oldest;

	while ((oldest = TAILQ_FIRST(&tree->holding)) && oldest != except && oldest->due_ts < now) {
		release_sched_out(tree);
		release_call(tree, oldest);
	}
}

/* Prints all that must come before the thread's next line, which belongs under `around`. */
static void make_way(struct tree *tree, struct tree_thread *thread, u64 now,
		     const struct tree_frame *around)
{
	const struct open_stack *call_stack = thread->thread.current;
	struct line_place place = { thread->thread.tid, around ? around->fold.depth : 0, now };

	release_sched_out(tree);
	release_old_calls(tree, now, thread);
	release_call(tree, thread);
	if (!call_stack || (thread->has_call_stack && call_stack->id == thread->call_stack))
		return;
	if (thread->call_stack_is_open || (place.depth && thread->has_call_stack))
		lines__switch(&tree->lines, place, call_stack->id,
			      place.depth
				      ? catalog__function(tree->lines.catalog, around->innermost)
				      : NULL);
	thread->has_call_stack = true;
	thread->call_stack = call_stack->id;
	thread->call_stack_is_open = place.depth;
}

static bool is_start_up(struct tree *tree, struct tree_thread *thread, const struct event *event)
{
	if (thread->phase == RUNNING || tree->opts.focused || tree->opts.libcalls == LIBCALLS_NEST)
		return false;
	thread->phase = RUNNING;
	if (event->tid == event->pid &&
	    fold__is_start_up(catalog__function(tree->lines.catalog, event->call.function)))
		thread->phase = STARTING;
	return thread->phase == STARTING;
}

static void on_call(struct tree *tree, const struct event *event)
{
	struct open_stack *call_stack = call_stacks__enter(&tree->call_stacks, event);
	struct tree_thread *thread = (struct tree_thread *)call_stack->thread;
	const struct tree_frame *caller = call_stack__top(call_stack);
	function_ref innermost = caller ? caller->innermost : 0;
	struct fold fold = fold_of(call_stack);
	struct tree_frame *frame;

	if (!caller && is_start_up(tree, thread, event))
		fold.closed = true;
	fold = fold__step(tree->opts.libcalls, fold,
			  catalog__function(tree->lines.catalog, event->call.function));
	/* A call whose values were asked for is shown, in whatever library. */
	if (!fold.shown && event->call.flags & CALL_HAS_VALUES) {
		fold.shown = true;
		fold.depth++;
	}
	if (fold.shown && !(event->call.flags & CALL_INHERITED)) {
		make_way(tree, thread, event->ts, caller);
		hold_call(tree, thread, event, fold);
	}
	frame = call_stack__push(call_stack, event);
	frame->fold = fold;
	frame->innermost = fold.shown ? event->call.function : innermost;
}

static void on_return(struct tree *tree, const struct event *event)
{
	struct open_stack *call_stack = call_stacks__enter(&tree->call_stacks, event);
	struct tree_thread *thread = (struct tree_thread *)call_stack->thread;
	const struct tree_frame *frame = call_stack__pop(call_stack);
	bool is_leaf = thread->holds_call && thread->call.stack_id == call_stack->id;
	cleanup(free) char *arguments = NULL;

	/* A forked child that ends without returning never had these frames in its output. */
	if (!frame || !frame->fold.shown ||
	    (event->call.flags & CALL_INHERITED && event->call.how == HOW_UNKNOWN))
		return;
	if (is_leaf) {
		arguments = take(thread->arguments);
		forget_call(tree, thread);
	}
	make_way(tree, thread, event->ts, frame);
	lines__close(&tree->lines,
		     (struct line_place){ event->tid, frame->fold.depth - 1,
					  is_leaf ? thread->call_ts : event->ts },
		     &event->call, is_leaf ? arguments ?: "" : NULL);
	thread->call_stack_is_open = frame->fold.depth > 1;
}

/* Being pre-empted is no reason to unfold a library call, nor worth a line outside any call. */
static bool hides_sched(const struct tree *tree, const struct tree_thread *thread,
			const struct event *event)
{
	struct fold fold = fold_of(thread->thread.current);
	bool outside = tree->has_calls && tree->opts.libcalls != LIBCALLS_NEST && !fold.depth;

	if (event->sched.reason == WAIT_PREEMPTED && (fold.closed || outside))
		return true;
	return outside && thread->phase == STARTING;
}

static void on_sched(struct tree *tree, struct tree_thread *thread, const struct event *event)
{
	const struct tree_frame *top = call_stack__top(thread->thread.current);
	struct line_place place = { event->tid, top ? top->fold.depth : 0, event->ts };
	bool paired = tree->leaving == thread, preempted = event->sched.reason == WAIT_PREEMPTED;
	const char *title = preempted ? "linux:schedule (pre-empted)" : "linux:schedule";

	if (!paired && !thread->is_out && hides_sched(tree, thread, event))
		return;
	if (event->kind == EVENT_SCHED_OUT) {
		make_way(tree, thread, event->ts, top);
		tree->leaving = thread;
		tree->sched_out = *event;
		tree->sched_out_depth = place.depth;
		return;
	}
	if (paired)
		tree->leaving = NULL;
	if (!thread->is_out)
		place.ts = start_of(event);
	make_way(tree, thread, event->ts, top);
	lines__event(&tree->lines, place, event, thread->is_out ? NULL : title);
	print_stack(tree, place, paired && !event->stack ? &tree->sched_out : event);
	thread->is_out = false;
}

static void on_other(struct tree *tree, const struct event *event)
{
	u32 tid = event->tid ?: event->pid;
	struct tree_thread *thread = hashmap__get(&tree->call_stacks.by_tid, tid);
	const struct tree_frame *top = thread ? call_stack__top(thread->thread.current) : NULL;
	struct line_place place = { tid, top ? top->fold.depth : 0, start_of(event) };

	if (thread)
		make_way(tree, thread, event->ts, top);
	else
		release_sched_out(tree);
	lines__event(&tree->lines, place, event, NULL);
	print_stack(tree, place, event);
}

static int end_thread(void *context, struct open_thread *thread)
{
	release_sched_out(context);
	release_call(context, (struct tree_thread *)thread);
	return 0;
}

static bool is_notable_name(const struct name_event *name)
{
	return name->owner != NAME_PROCESS && name->name && strcmp(name->name, "MainThread") != 0;
}

static int push(struct sink *sink, const struct event *event)
{
	struct tree *tree = container_of(sink, struct tree, sink);

	switch (event->kind) {
	case EVENT_CALL:
		on_call(tree, event);
		break;
	case EVENT_RETURN:
		on_return(tree, event);
		break;
	case EVENT_SCHED_OUT:
	case EVENT_SCHED_IN:
		on_sched(tree, (struct tree_thread *)call_stacks__thread(&tree->call_stacks, event),
			 event);
		break;
	case EVENT_START:
		tree->has_calls = event->start.call_mode == CALLS_EXACT;
		tree->lines.out->unix_offset_ns = event->start.unix_time_ns - event->ts;
		break;
	case EVENT_END:
		call_stacks__end(&tree->call_stacks, event, end_thread, tree);
		return output__flush(tree->lines.out);
	case EVENT_PROCESS:
	case EVENT_NOTE:
	case EVENT_EVIDENCE:
	case EVENT_UNTIMED_CALLS:
		break;
	default:
		call_stacks__end(&tree->call_stacks, event, end_thread, tree);
		if (event->kind != EVENT_NAME || is_notable_name(&event->name))
			on_other(tree, event);
	}
	return output__commit(tree->lines.out);
}

static int flush(struct sink *sink, u64 now)
{
	struct tree *tree = container_of(sink, struct tree, sink);

	release_old_calls(tree, now, NULL);
	if (tree->sched_out.ts + PATIENCE_NS < now)
		release_sched_out(tree);
	return output__flush(tree->lines.out);
}

static void release(struct sink *sink)
{
	struct tree *tree = container_of(sink, struct tree, sink);

	while (!TAILQ_EMPTY(&tree->holding))
		forget_call(tree, TAILQ_FIRST(&tree->holding));
	call_stacks__free(&tree->call_stacks);
	lines__free(&tree->lines);
	free(tree);
}

struct sink *tree__new(struct catalog *catalog, const struct tree_opts *opts, struct output *out)
{
	struct tree *tree = xnew(struct tree);

	tree->sink = (struct sink){ push, flush, .free = release };
	tree->opts = *opts;
	tree->lines = (struct lines){ catalog, .out = out };
	TAILQ_INIT(&tree->holding);
	call_stacks__init(&tree->call_stacks, sizeof(struct tree_frame),
			  sizeof(struct tree_thread));
	return &tree->sink;
}
