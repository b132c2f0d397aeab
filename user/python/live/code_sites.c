// SPDX-License-Identifier: MIT
#include "python/live/code_sites.h"

#include "python/plan/layouts.h"

#define CODE_GENERATOR 0x220 /* CO_GENERATOR and CO_ASYNC_GENERATOR */
#define CODE_COROUTINE 0x80
#define IMMORTAL       (1U << 30)
#define MAX_BYTECODE   (1 << 20)

/* Before 3.11, which has tables. */
#define OLD_RETURN   83
#define OLD_RAISE    130
#define RERAISE_3_9  48
#define RERAISE_3_10 119

enum instruction_kind {
	STAYS,
	RETURNS,
	RERAISES,
	DISGUISED, /* by sys.monitoring or the JIT */
};

static enum instruction_kind kind_of(const struct py_version *version, u8 opcode, u8 argument)
{
	const char *name = opcode__name(version, opcode);

	if (!py_version__since(version, 11)) {
		u8 reraise = py_version__since(version, 10) ? RERAISE_3_10 : RERAISE_3_9;

		if (opcode == OLD_RETURN)
			return RETURNS;
		if (opcode == OLD_RAISE && !argument)
			return RERAISES;
		return py_version__since(version, 9) && opcode == reraise ? RERAISES : STAYS;
	}
	if (!name || !strcmp(name, "INSTRUMENTED_LINE") ||
	    !strcmp(name, "INSTRUMENTED_INSTRUCTION") || !strcmp(name, "ENTER_EXECUTOR"))
		return DISGUISED;
	if (strstr(name, "RETURN_VALUE") || strstr(name, "RETURN_CONST"))
		return RETURNS;
	return strcmp(name, "RERAISE") ? STAYS : RERAISES;
}

static bool find_exits(struct remote *remote, u64 size, struct code_shape *shape)
{
	const struct py_version *version = &remote->plan->version;
	enum instruction_kind kind = DISGUISED;
	u8 opcode;

	for (u32 at = 0; at < MIN(size, MAX_BYTECODE); at += opcode__size(version, opcode)) {
		opcode = remote__u8(remote, shape->bytecode + at, 0);
		kind = kind_of(version, opcode, remote__u8(remote, shape->bytecode + at, 1));
		if (kind == DISGUISED)
			return false;
		if (kind == RETURNS)
			vec__push(&shape->returns, (s32)at);
		if (kind == RERAISES)
			vec__push(&shape->reraises, (s32)at);
	}
	/* From 3.12 a generator's last handler covers all of it, to deal with StopIteration. */
	return size <= MAX_BYTECODE && (!py_version__since(version, 12) || kind == RERAISES);
}

static u64 counter_of(const struct plan *plan, u64 object)
{
	return object + plan->layout.object_type - sizeof(u64);
}

void code_shape__read(struct remote *remote, u64 code, bool has_jit, struct code_shape *shape)
{
	const struct py_layout *layout = remote->layout;
	u32 flags = remote__u32(remote, code, layout->code_flags);
	bool is_new = py_version__since(&remote->plan->version, 11);
	u64 body = is_new ? code : remote__word(remote, code, remote->offsets->code_bytes);
	u64 length = remote__word(remote, body, remote->offsets->sequence_length);

	*shape = (struct code_shape){
		.code = code,
		.name = remote__word(remote, code, layout->code_name),
		.bytecode = body + (is_new ? layout->code_bytecode : layout->bytes_data),
		.start = 2 * (s32)remote__u32(remote, code, layout->code_first_traceable),
		.is_generator = flags & (CODE_GENERATOR | CODE_COROUTINE),
		.is_coroutine = flags & CODE_COROUTINE,
	};
	/* Others than the loop read instructions too, so its code has to be known. */
	if (!is_new || (shape->is_generator && remote->plan->loop.len))
		shape->has_exits = find_exits(remote, is_new ? 2 * length : length, shape);

	if (code_shape__references(remote, shape) >= IMMORTAL &&
	    py_version__since(&remote->plan->version, 12))
		shape->obstacle = "its code is immortal";
	else if (flags & CODE_GENERATOR && !is_new)
		shape->obstacle = "it is a generator";
	else if (shape->is_generator && has_jit)
		shape->obstacle = "the JIT may compile its start";
}

void code_shape__release(struct code_shape *shape)
{
	vec__free(&shape->returns);
	vec__free(&shape->reraises);
}

u32 code_shape__references(struct remote *remote, const struct code_shape *shape)
{
	return remote__u32(remote, counter_of(remote->plan, shape->code), 0);
}

bool code_shape__still_holds(struct remote *remote, const struct code_shape *shape)
{
	scoped(code_shape__release) struct code_shape now;

	code_shape__read(remote, shape->code, false, &now);
	vec__for_each(&now.returns, at)
		if (!code_shape__returns_at(shape, *at))
			return false;
	return now.name == shape->name && now.bytecode == shape->bytecode &&
	       now.start == shape->start && now.is_generator == shape->is_generator;
}

bool code_shape__returns_at(const struct code_shape *shape, s32 offset)
{
	vec__for_each(&shape->returns, at)
		if (*at == offset)
			return true;
	return false;
}

size_t code_sites__needed(const struct plan *plan, const struct code_shape *shape)
{
	if (!code_shape__is_counted(plan, shape))
		return 2;
	return 1 + !py_version__since(&plan->version, 12) + shape->wants_arguments;
}

struct choice {
	const struct plan *plan;
	const struct code_shape *shape;
	size_t room;
	struct code_sites sites;
};

/* Each of these is false if there was no room. */
static bool add(struct choice *choice, struct code_site site)
{
	if (choice->sites.len == choice->room)
		return false;
	choice->sites.items[choice->sites.len++] = site;
	return true;
}

static bool add_counter(struct choice *choice, u64 object, enum watch_role role)
{
	return add(choice, (struct code_site){ counter_of(choice->plan, object), 4, false, role });
}

static bool add_instruction(struct choice *choice, s32 offset, enum watch_role role)
{
	return add(choice, (struct code_site){ choice->shape->bytecode + offset, 1, true, role });
}

/* A function's last return is the likeliest. */
static bool add_instructions(struct choice *choice, enum watch_role role)
{
	const struct code_shape *shape = choice->shape;
	typeof(&shape->returns) offsets = role == WATCH_RETURN ? &shape->returns : &shape->reraises;

	for (size_t i = offsets->len; shape->has_exits && i--;)
		if (!add_instruction(choice, offsets->items[i], role))
			return false;
	return shape->has_exits;
}

/* 3.11 asks whether a frame has begun as it moves it into a frame object, such as a traceback's. */
static bool add_moving(struct choice *choice)
{
	u64 field = choice->shape->code + choice->plan->layout.code_first_traceable;

	return add(choice, (struct code_site){ field, 4, true, WATCH_CLEAR });
}

static void add_start(struct choice *choice)
{
	const struct plan *plan = choice->plan;
	u64 constants = choice->shape->code + plan->offsets.code_constants;

	if (py_version__since(&plan->version, 11))
		add_instruction(choice, choice->shape->start, WATCH_START);
	else
		add(choice, (struct code_site){ constants, 8, true, WATCH_START });
}

/*
 * Only for a coroutine. A generator may be dropped where it stands, and a function's time includes
 * that of freeing its locals. Before 3.9 an exception goes on by an instruction that may also not.
 */
static bool add_exits(struct choice *choice)
{
	const struct py_version *version = &choice->plan->version;
	const struct code_shape *shape = choice->shape;

	if (!shape->is_coroutine || !py_version__since(version, 9) ||
	    !add_instructions(choice, WATCH_RETURN))
		return false;
	if (py_version__since(version, 12))
		return add_instruction(choice, *vec__last(&shape->reraises), WATCH_RERAISE);
	return py_version__since(version, 11) ? add_moving(choice)
					      : add_instructions(choice, WATCH_RERAISE);
}

static void add_teardown(struct choice *choice)
{
	const struct py_version *version = &choice->plan->version;
	const struct code_shape *shape = choice->shape;

	add_counter(choice, shape->code, WATCH_CODE);
	if (!py_version__since(version, 11)) {
		if (shape->is_generator)
			add_instructions(choice, WATCH_RERAISE);
		add_instructions(choice, WATCH_RETURN);
	} else if (!py_version__since(version, 12)) {
		add_moving(choice);
	} else if (shape->is_generator && shape->function) {
		add_counter(choice, shape->function, WATCH_CLEAR);
	} else if (shape->is_generator && choice->sites.len < choice->room) {
		/* These keep a place for it, and the start will do if there is nothing better. */
		choice->sites.wants_function = true;
		if (shape->has_exits && shape->returns.len)
			add_instructions(choice, WATCH_RETURN);
		else
			add_start(choice);
	}
}

struct code_sites code_sites__choose(const struct plan *plan, const struct code_shape *shape,
				     size_t room)
{
	struct choice choice = { plan, shape, MIN(room, MAX_WATCHPOINTS), .sites.len = 0 };
	struct choice exits;

	if (!code_shape__is_counted(plan, shape) || shape->wants_arguments)
		add_start(&choice);
	exits = choice;
	exits.sites.misses_close = py_version__since(&plan->version, 12);
	if (add_exits(&exits))
		return exits.sites;
	add_teardown(&choice);
	return choice.sites;
}

const char *code_sites__obstacle(const struct plan *plan)
{
	const struct py_version *version = &plan->version;

	if (version->free_threaded)
		return "a free-threaded build counts no references to code";
	if (version->minor == 11 && !version->micro)
		return "3.11.0 tears a frame down while it still seems to run";
	return NULL;
}
