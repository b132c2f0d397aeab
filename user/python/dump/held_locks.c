// SPDX-License-Identifier: MIT
#include "python/dump/held_locks.h"

#include "base/reader.h"
#include "base/text.h"
#include "python/dump/locals.h"
#include "python/dump/locks.h"
#include "python/plan/layouts.h"

#define CODE_UNIT    2
#define MAX_TABLE    (1 << 20)
#define MAX_DEPTH    256
#define MAX_MANAGERS 64

/* The fields of a code object that follow its constants. */
#define CODE_NAMES	     1
#define CODE_EXCEPTION_TABLE 2

/* Up to 3.10: a block is three ints, of which the last is its depth. */
#define BLOCK_SIZE	12
#define BLOCK_DEPTH	8
#define MAX_BLOCKS	20
#define OLD_LOAD_ATTR	106
#define OLD_LOAD_METHOD 160

struct search {
	struct remote *remote;
	const raw_frame_list *frames;
	u64 ident, awaited;
	raw_frame_list managers; /* the generators of the @contextmanager blocks that it is in */
};

static u64 code_field(struct remote *remote, u64 code, u64 index)
{
	return remote__item(remote, code, remote->offsets->code_constants, index);
}

/* Six bits to a byte, the high ones first. */
static u32 read_number(struct reader *table)
{
	u32 number = 0;
	u8 byte;

	do {
		byte = reader__u8(table);
		number = number << 6 | (byte & 0x3f);
	} while (byte & 0x40);
	return number;
}

static u32 depth_by_table(struct remote *remote, const struct raw_frame *frame)
{
	scoped(strbuf__free) struct strbuf copy = {};
	struct py_string bytes;

	if (string__find(remote, code_field(remote, frame->code, CODE_EXCEPTION_TABLE), &bytes))
		string__copy(remote, bytes, MAX_TABLE, &copy);
	for (struct reader table = reader__of(copy.data, copy.len); reader__left(&table);) {
		u32 start = read_number(&table), length = read_number(&table), depth;

		read_number(&table); /* the handler */
		depth = read_number(&table) >> 1;
		if ((u64)frame->offset / CODE_UNIT - start < length)
			return depth;
	}
	return 0;
}

static u32 depth_of_blocks(struct remote *remote, const struct raw_frame *frame)
{
	const struct py_layout *layout = remote->layout;
	u64 last = remote__u32(remote, frame->address, layout->frame_block_count) - 1;

	if (layout->frame_blocks == ABSENT)
		return depth_by_table(remote, frame);
	if (last >= MAX_BLOCKS)
		return 0;
	return remote__u32(remote, frame->address + last * BLOCK_SIZE + BLOCK_DEPTH,
			   layout->frame_blocks);
}

/* The index of the name whose attribute the instruction loads, or -1. */
static s64 attribute_loaded(const struct py_version *version, u8 opcode, u32 argument)
{
	const char *name = opcode__name(version, opcode) ?: "";

	if (!py_version__since(version, 11))
		return opcode == OLD_LOAD_ATTR || opcode == OLD_LOAD_METHOD ? (s64)argument : -1;
	if (!text__starts_with(name, "LOAD_ATTR") && !text__starts_with(name, "LOAD_METHOD"))
		return -1;
	return argument >> py_version__since(version, 12);
}

/* Whether some .release comes before where the frame is, which may be that of the block's lock. */
static bool may_have_released(struct remote *remote, const struct raw_frame *frame)
{
	const struct py_version *version = &remote->plan->version;
	u64 names = code_field(remote, frame->code, CODE_NAMES), wanted = 0;
	u64 bytes = remote__word(remote, frame->code, remote->offsets->code_bytes);
	u64 start = bytes ? bytes + remote->layout->bytes_data
			  : frame->code + remote->layout->code_bytecode;

	while (!string__equals(remote, tuple__item(remote, names, wanted), "release"))
		if (++wanted >= tuple__length(remote, names))
			return false;
	for (s64 at = 0; at < frame->offset && remote->budget > 0;) {
		u8 opcode = remote__u8(remote, start + at, 0);
		/* Without the prefix that a large index has, more names match, and never fewer. */
		s64 index = attribute_loaded(version, opcode, remote__u8(remote, start + at, 1));

		if (index >= 0 && (u64)index % 128 == wanted % 128)
			return true;
		at += opcode__size(version, opcode);
	}
	return false;
}

static bool is_exit_in_c(struct remote *remote, u64 callable, u16 definition)
{
	scoped(strbuf__free) struct strbuf name = {};

	c_name__put(remote, remote__word(remote, remote__word(remote, callable, definition), 0),
		    &name);
	return !strcmp(strbuf__str(&name), "__exit__");
}

/* A subclass with an __exit__ of its own may do anything. */
static bool is_standard_exit(struct remote *remote, u64 function)
{
	u64 globals = remote__word(remote, function, remote->offsets->function_globals);
	u64 code = remote__word(remote, function, remote->layout->function_code);
	scoped(strbuf__free) struct strbuf name = {};

	return string__put(remote, remote__word(remote, code, remote->layout->code_name), &name) &&
	       text__ends_with(strbuf__str(&name), "__exit__") &&
	       (globals__are_of(remote, globals, "threading") ||
		globals__are_of(remote, globals, "contextlib") ||
		globals__are_of(remote, globals, "multiprocessing.synchronize"));
}

/* The object whose __exit__ is in the slot, or 0. From 3.14 it is in the next one. */
static u64 manager_at(struct remote *remote, const struct raw_frame *frame, u32 slot)
{
	const struct py_layout *layout = remote->layout;
	u64 value = locals__slot(remote, frame, slot), self = locals__slot(remote, frame, slot + 1);

	if (object__is(remote, value, "builtin_function_or_method"))
		return is_exit_in_c(remote, value, layout->builtin_definition)
			       ? remote__word(remote, value, layout->builtin_self)
			       : 0;
	if (object__is(remote, value, "method_descriptor"))
		return is_exit_in_c(remote, value, layout->method_definition) ? self : 0;
	if (object__is(remote, value, "method")) {
		self = object__field(remote, value, METHOD_SELF);
		value = object__field(remote, value, METHOD_FUNCTION);
	}
	return object__is(remote, value, "function") && is_standard_exit(remote, value) ? self : 0;
}

/* A Condition lets go of its lock while it waits, and a thread may do the same by hand. */
static bool has_let_go(const struct search *search, const struct raw_frame *block, u64 lock)
{
	struct remote *remote = search->remote;

	vec__for_each(search->frames, frame)
		if (lock__unwrap(remote, condition__of_frame(remote, frame)) == lock ||
		    (lock == search->awaited && may_have_released(remote, frame)))
			return true;
	return may_have_released(remote, block);
}

static bool holds(const struct search *search, const struct raw_frame *block, u64 lock)
{
	enum lock_kind kind = lock__kind(search->remote, lock);

	if (kind == LOCK_SHARED)
		return lock__owner(search->remote, lock) == search->ident;
	return kind == LOCK_PLAIN && !has_let_go(search, block, lock);
}

static void search_frame(struct search *search, struct raw_frame frame, lock_key_list *keys)
{
	struct remote *remote = search->remote;
	u32 depth = MIN(depth_of_blocks(remote, &frame), MAX_DEPTH);
	u32 first = depth ? locals__count(remote, &frame) : 0;

	for (u32 i = first; i < first + depth; i++) {
		u64 manager = manager_at(remote, &frame, i), lock = lock__unwrap(remote, manager);
		u64 generator = lock ? 0 : object__attribute(remote, manager, "gen");
		u64 inner = frames__of_generator(remote, generator);

		if (holds(search, &frame, lock))
			vec__push(keys, lock__key(remote, lock));
		if (inner && search->managers.len < MAX_MANAGERS)
			vec__push(&search->managers, frames__suspended(remote, inner));
	}
}

void held_locks__find(struct remote *remote, const raw_frame_list *frames, u64 ident, u64 awaited,
		      lock_key_list *keys)
{
	struct search search = { remote, frames, ident, awaited, {} };

	vec__for_each(frames, frame)
		search_frame(&search, *frame, keys);
	for (size_t i = 0; i < search.managers.len; i++)
		search_frame(&search, search.managers.items[i], keys);
	vec__free(&search.managers);
}
