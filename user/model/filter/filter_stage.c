// SPDX-License-Identifier: MIT
/* The filter as a stage: the window of -r, then the threshold of -t, then the selection below. */
#include "base/alloc.h"
#include "model/call_stacks.h"
#include "model/filter/filter.h"
#include "model/filter/selector.h"
#include "model/filter/threshold.h"
#include "model/filter/window.h"

struct selected_frame {
	struct open_frame frame;
	struct position position;
};

struct selected_thread {
	struct open_thread thread;
	enum {
		OUT_UNSEEN,
		OUT_SHOWN,
		OUT_HIDDEN
	} sched_out;
};

struct filter_stage {
	struct sink entry;
	struct sink *window, *threshold;
	struct sink selection;
	struct selector selector;
	struct call_stacks call_stacks;
};

static struct position position_of(const struct open_stack *call_stack)
{
	const struct selected_frame *top = call_stack__top(call_stack);

	return top ? top->position : (struct position){};
}

static bool select_call(struct filter_stage *stage, struct event *event)
{
	struct open_stack *call_stack = call_stacks__enter(&stage->call_stacks, event);
	struct position position = position_of(call_stack);

	if (event->kind == EVENT_CALL) {
		unsigned int verdict = selector__verdict(&stage->selector, event->call.function);

		if (event->call.flags & CALL_REJECTED)
			verdict &= ~VERDICT_ONLY;
		event->call.flags &= ~CALL_REJECTED;
		position = selector__step(&stage->selector, position, verdict);
		((struct selected_frame *)call_stack__push(call_stack, event))->position = position;
	} else {
		call_stack__pop(call_stack);
	}
	event->call.depth = position.depth - 1;
	return position.shown;
}

/* Where the event happened. Leaves it with the shown part of its stack. */
static struct position locate(struct filter_stage *stage, struct event *event)
{
	struct position in_calls =
		position_of(call_stacks__current(&stage->call_stacks, event->tid));
	struct selected_stack selected;

	/* A stack does not show which of its calls were rejected. */
	if (!event->stack ||
	    (value_request__judges(&stage->selector.filter->values) && !in_calls.inside))
		return in_calls;
	selected = selector__stack(&stage->selector, event->stack);
	event->stack = selected.stack;
	return selected.innermost;
}

/* Of a sched-out and its sched-in, perhaps only one has a stack to be judged by. */
static bool select_sched(struct filter_stage *stage, struct event *event)
{
	struct selected_thread *thread = (void *)call_stacks__thread(&stage->call_stacks, event);
	bool has_stack = event->stack;
	struct position position = locate(stage, event);
	bool shown =
		selector__covers(&stage->selector, position) && (has_stack || !position.too_deep);

	if (event->kind == EVENT_SCHED_OUT) {
		thread->sched_out = shown ? OUT_SHOWN : OUT_HIDDEN;
		return shown;
	}
	if (!has_stack && thread->sched_out != OUT_UNSEEN)
		shown = thread->sched_out == OUT_SHOWN;
	thread->sched_out = OUT_UNSEEN;
	return shown;
}

/* A sample in a dropped function stays with its caller, as the time of a dropped call does. */
static bool select_sample(struct filter_stage *stage, struct event *event)
{
	if (!event->stack)
		return !stage->selector.filter->only.len;
	return locate(stage, event).depth;
}

static bool select_event(struct filter_stage *stage, struct event *event)
{
	const struct filter *filter = stage->selector.filter;
	bool wanted = filter__wants_thread(filter, event->tid);

	switch (event->kind) {
	case EVENT_CALL:
	case EVENT_RETURN:
		return wanted && select_call(stage, event);
	case EVENT_SCHED_OUT:
	case EVENT_SCHED_IN:
		return wanted && select_sched(stage, event);
	case EVENT_SAMPLE:
		return wanted && select_sample(stage, event);
	case EVENT_EVIDENCE:
		return wanted && locate(stage, event).depth;
	case EVENT_FORK:
		return wanted || filter__wants_thread(filter, event->fork.child_tid);
	default:
		if (event__is(event, TRAIT_FILTERED))
			return wanted && selector__covers(&stage->selector, locate(stage, event));
		call_stacks__end(&stage->call_stacks, event, NULL, NULL);
		return event->kind != EVENT_EXIT || wanted || event->exit.last_thread;
	}
}

static int push_selected(struct sink *sink, const struct event *event)
{
	struct filter_stage *stage = container_of(sink, struct filter_stage, selection);
	struct event selected = *event;

	return select_event(stage, &selected) ? sink__push(sink->next, &selected) : 0;
}

static int push(struct sink *sink, const struct event *event)
{
	return sink__push(sink->next, event);
}

void filter__keep(struct sink *sink)
{
	struct filter_stage *stage = container_of(sink, struct filter_stage, entry);

	/* What it has worked out for each number, it will again. */
	selector__free(&stage->selector);
	if (stage->threshold)
		threshold__keep(stage->threshold, stage->selector.catalog);
}

static void release(struct sink *sink)
{
	struct filter_stage *stage = container_of(sink, struct filter_stage, entry);

	sink__free_guard(&stage->window);
	sink__free_guard(&stage->threshold);
	selector__free(&stage->selector);
	call_stacks__free(&stage->call_stacks);
	free(stage);
}

struct sink *filter__new_stage(const struct filter *filter, struct catalog *catalog,
			       struct sink *next)
{
	struct filter_stage *stage = xnew(struct filter_stage);

	stage->selection = (struct sink){ push_selected, .next = next };
	stage->selector = (struct selector){ filter, .catalog = catalog };
	call_stacks__init(&stage->call_stacks, sizeof(struct selected_frame),
			  sizeof(struct selected_thread));

	if (!filter__is_empty(filter))
		next = &stage->selection;
	if (filter->min_duration_ns)
		next = stage->threshold = threshold__new(filter->min_duration_ns, next);
	if (time_range__is_given(&filter->range))
		next = stage->window = window__new(&filter->range, next);
	stage->entry = (struct sink){ push, .free = release, .next = next };
	return &stage->entry;
}
