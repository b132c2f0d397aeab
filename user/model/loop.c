// SPDX-License-Identifier: MIT
#include "model/loop.h"

/* The Python frames of a stack, outermost first. */
typedef VEC(struct frame) frame_list;

static frame_list python_frames(const struct catalog *catalog, stack_ref ref)
{
	struct stack stack = catalog__stack(catalog, ref);
	frame_list frames = {};

	for (size_t i = 0; i < stack.len; i++)
		if (catalog__function(catalog, stack.frames[i].function)->kind == FRAME_PYTHON)
			vec__push(&frames, stack.frames[i]);
	return frames;
}

/* A module stands for those below it too, and a NULL name for any. */
static bool is(const struct catalog *catalog, struct frame frame, const char *module,
	       const char *name)
{
	const struct function *function = catalog__function(catalog, frame.function);
	const char *dot = strrchr(function->name, '.');

	return module__is_in(function->module, &module, 1) &&
	       (!name || !strcmp(dot ? dot + 1 : function->name, name));
}

/* How many frames there are up to the innermost such one; 0 if there is none. */
static u32 depth_of(const struct catalog *catalog, const frame_list *frames, const char *module,
		    const char *name)
{
	u32 depth = frames->len;

	while (depth && !is(catalog, frames->items[depth - 1], module, name))
		depth--;
	return depth;
}

static u32 depth_of_python_loop(const struct catalog *catalog, const frame_list *frames)
{
	/* nest_asyncio replaces asyncio's methods. */
	u32 turn = MAX(depth_of(catalog, frames, "asyncio.base_events", "_run_once"),
		       depth_of(catalog, frames, "nest_asyncio", "_run_once"));

	return MAX(MAX(turn, 1) - 1, depth_of(catalog, frames, "trio._core._run", "run"));
}

static u32 depth_of_runner(const struct catalog *catalog, const frame_list *frames)
{
	return MAX(depth_of(catalog, frames, "asyncio.runners", NULL),
		   depth_of(catalog, frames, "uvloop", "run"));
}

static bool is_main_chain(const struct catalog *catalog, struct frame root)
{
	return is(catalog, root, "__main__", "<module>") || is(catalog, root, "runpy", NULL) ||
	       is(catalog, root, "threading", NULL) || is(catalog, root, "importlib", NULL);
}

/* Whether the frames above a Python loop's are its poll, and not something that it has called. */
static bool is_own_poll(const struct catalog *catalog, const frame_list *frames, u32 depth)
{
	if (is(catalog, frames->items[depth - 1], "trio", NULL))
		return frames->len == depth + 1 && is(catalog, *vec__last(frames), "trio", NULL);
	return depth_of(catalog, frames, "asyncio.events", NULL) <= depth;
}

struct loop loop__polling(const struct catalog *catalog, stack_ref stack, bool may_be_native,
			  const struct loop *last)
{
	scoped(vec__release) frame_list frames = python_frames(catalog, stack);
	u32 depth = depth_of_python_loop(catalog, &frames);

	if (!frames.len)
		return (struct loop){};
	if (is(catalog, frames.items[0], "gevent.hub", "run") &&
	    is(catalog, *vec__last(&frames), "gevent", NULL))
		return (struct loop){ LOOP_GREENLETS, stack, .depth = frames.len };
	if (depth_of_runner(catalog, &frames) == frames.len)
		return (struct loop){ LOOP_NATIVE, stack, .depth = frames.len };
	if (depth && is_own_poll(catalog, &frames, depth))
		return (struct loop){ LOOP_PYTHON, stack, .depth = depth };
	if (depth || !may_be_native || is(catalog, *vec__last(&frames), "selectors", NULL))
		return (struct loop){};
	if (last->kind && frames.len == last->depth && last->stack == stack)
		return *last;
	/* A callback of the last loop is waiting for something, or a greenlet. */
	if (last->kind && loop__place(catalog, last, stack) != PLACE_OUTSIDE &&
	    (last->kind == LOOP_GREENLETS || loop__callee(catalog, last, stack).entry))
		return (struct loop){};
	return (struct loop){ LOOP_NATIVE, stack, frames.len, .doubtful = true };
}

struct loop loop__created(const struct catalog *catalog, stack_ref stack)
{
	scoped(vec__release) frame_list frames = python_frames(catalog, stack);

	if (!depth_of(catalog, &frames, "gevent.hub", "__init__"))
		return (struct loop){};
	return (struct loop){ .kind = LOOP_GREENLETS };
}

struct loop loop__around(const struct catalog *catalog, stack_ref stack, enum loop_signs signs)
{
	scoped(vec__release) frame_list frames = python_frames(catalog, stack);
	u32 forked = depth_of(catalog, &frames, "multiprocessing.popen_fork", NULL);
	u32 depth = depth_of_python_loop(catalog, &frames);
	u32 runner = depth_of_runner(catalog, &frames);

	/* A child has the frames of the loop that forked it, and will never return to them. */
	if (depth > forked)
		return (struct loop){ LOOP_PYTHON, stack, .depth = depth };
	if (frames.len && signs & SIGN_ASYNCIO && (!forked || runner > forked))
		return (struct loop){ LOOP_NATIVE, stack, .depth = MAX(runner, 1) };
	if (frames.len && signs & SIGN_GEVENT && !is_main_chain(catalog, frames.items[0]))
		return (struct loop){ .kind = LOOP_GREENLETS };
	return (struct loop){};
}

static enum loop_place place_among_greenlets(const struct catalog *catalog, struct frame root)
{
	/* The thread is ending, or is one of gevent's pool, whose hub runs only during a job. */
	if (is(catalog, root, "threading", "_shutdown") ||
	    is(catalog, root, "gevent.threadpool", NULL))
		return PLACE_OUTSIDE;
	return is_main_chain(catalog, root) ? PLACE_MAIN_GREENLET : PLACE_INSIDE;
}

enum loop_place loop__place(const struct catalog *catalog, const struct loop *loop, stack_ref stack)
{
	scoped(vec__release) frame_list frames = python_frames(catalog, stack);
	scoped(vec__release) frame_list own = python_frames(catalog, loop->stack);

	if (!loop->kind)
		return PLACE_OUTSIDE;
	if (frames.len && loop->kind == LOOP_GREENLETS)
		return place_among_greenlets(catalog, frames.items[0]);
	if (!frames.len || !own.len || frames.items[0].function != own.items[0].function)
		return PLACE_ASIDE;
	for (u32 i = 0; i < loop->depth; i++) {
		bool moves = loop->kind == LOOP_PYTHON && i == loop->depth - 1;

		if (i == frames.len || frames.items[i].function != own.items[i].function ||
		    (!moves && frames.items[i].line != own.items[i].line))
			return PLACE_OUTSIDE;
	}
	return PLACE_INSIDE;
}

static bool is_machinery(const struct catalog *catalog, struct frame frame)
{
	return is(catalog, frame, "asyncio.base_events", "_run_once") ||
	       is(catalog, frame, "asyncio.events", NULL) ||
	       is(catalog, frame, "selectors", NULL) || is(catalog, frame, "trio._core", NULL) ||
	       is(catalog, frame, "gevent.hub", "run");
}

struct callee loop__callee(const struct catalog *catalog, const struct loop *loop, stack_ref stack)
{
	scoped(vec__release) frame_list frames = python_frames(catalog, stack);
	scoped(vec__release) frame_list own = python_frames(catalog, loop->stack);
	struct callee callee = {};
	size_t at;

	if (!frames.len)
		return callee;
	callee.is_greenlet = !own.len || frames.items[0].function != own.items[0].function;
	at = callee.is_greenlet ? 0 : loop->depth;
	while (at < frames.len && is_machinery(catalog, frames.items[at]))
		at++;
	if (at < frames.len)
		callee.entry = frames.items[at].function;
	for (; at < frames.len; at++) {
		if (catalog__function(catalog, frames.items[at].function)->origin != ORIGIN_OWN)
			continue;
		callee.innermost = frames.items[at].function;
		callee.outermost = callee.outermost ?: callee.innermost;
	}
	if (callee.entry && !callee.outermost) {
		callee.outermost = callee.entry;
		callee.innermost = vec__last(&frames)->function;
	}
	return callee;
}
