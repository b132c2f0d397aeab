// SPDX-License-Identifier: MIT
#include "python/dump/locals.h"

#include "python/live/objects.h"
#include "python/live/repr.h"

#define MAX_LOCALS    UINT16_MAX
#define MAX_ARGUMENTS 256

/* Of a code object. Without it, the variables are in a dict. */
#define CODE_OPTIMIZED 0x1

/* CO_VARARGS and CO_VARKEYWORDS: each adds one argument. */
#define CODE_STARRED 0xc

/* Up to 3.10 the slots have the names of three tuples, and later those of the first. */
enum {
	NAMES_PLAIN,
	NAMES_OF_CELLS,
	NAMES_OF_OUTER_CELLS,
	NR_NAME_TUPLES
};

static u64 names_of(struct remote *remote, u64 code, int which)
{
	const struct py_offsets *offsets = remote->offsets;

	if (which == NAMES_PLAIN)
		return remote__word(remote, code, offsets->code_local_names);
	return remote__word(remote, code - (which == NAMES_OF_CELLS ? 0 : sizeof(u64)),
			    offsets->code_cell_names);
}

u32 locals__count(struct remote *remote, const struct raw_frame *frame)
{
	u64 count = 0;

	for (int which = 0; which < NR_NAME_TUPLES; which++)
		count += tuple__length(remote, names_of(remote, frame->code, which));
	return MIN(count, MAX_LOCALS);
}

u64 locals__slot(struct remote *remote, const struct raw_frame *frame, u64 index)
{
	return remote__item(remote, frame->address, remote->layout->frame_locals, index) &
	       ~SLOT_TAG_BITS;
}

static void describe(struct remote *remote, u64 code, u64 index, struct local_cursor *cursor)
{
	const struct py_offsets *offsets = remote->offsets;
	u64 kinds = remote__word(remote, code, offsets->code_local_kinds);
	u8 kind = kinds ? remote__u8(remote, kinds + index, remote->layout->bytes_data) : 0;

	for (int which = 0; which < NR_NAME_TUPLES; which++) {
		u64 names = names_of(remote, code, which);

		/* The bit after that of a cell is for a cell of an outer function. */
		cursor->in_cell = which != NAMES_PLAIN || kind & offsets->kind_cell * 3;
		cursor->name = tuple__item(remote, names, index);
		if (cursor->name)
			return;
		index -= tuple__length(remote, names);
	}
}

bool locals__next(struct remote *remote, const struct raw_frame *frame, struct local_cursor *cursor)
{
	u32 flags = remote__u32(remote, frame->code, remote->layout->code_flags);
	u32 count = flags & CODE_OPTIMIZED ? locals__count(remote, frame) : 0;

	while (cursor->next < count) {
		describe(remote, frame->code, cursor->next, cursor);
		cursor->value = locals__slot(remote, frame, cursor->next++);
		if (cursor->in_cell && object__is(remote, cursor->value, "cell"))
			cursor->value = object__field(remote, cursor->value, 0);
		if (cursor->name && cursor->value)
			return true;
	}
	return false;
}

/* The cell that has taken in the argument because an inner function uses it, or 0. */
static u64 cell_of(struct remote *remote, const struct raw_frame *frame, u64 names, u64 index)
{
	const struct py_offsets *offsets = remote->offsets;
	u64 kinds = remote__word(remote, frame->code, offsets->code_local_kinds);
	u64 cell_names = remote__word(remote, frame->code, offsets->code_cell_names);
	u64 cell_count = MIN(tuple__length(remote, cell_names), UINT16_MAX);

	if (kinds &&
	    remote__u8(remote, kinds + index, remote->layout->bytes_data) & offsets->kind_cell)
		return locals__slot(remote, frame, index);
	/* Names are interned, so equal ones are one object. */
	for (u64 i = 0; i < cell_count; i++)
		if (tuple__item(remote, cell_names, i) == tuple__item(remote, names, index))
			return locals__slot(remote, frame, tuple__length(remote, names) + i);
	return 0;
}

void arguments__read(struct remote *remote, const struct raw_frame *frame, argument_list *out)
{
	const struct py_offsets *offsets = remote->offsets;
	u64 names = remote__word(remote, frame->code, offsets->code_local_names);
	u32 flags = remote__u32(remote, frame->code, remote->layout->code_flags);
	u32 count = remote__u32(remote, frame->code, offsets->code_args) +
		    remote__u32(remote, frame->code, offsets->code_keyword_args) +
		    __builtin_popcount(flags & CODE_STARRED);

	for (u32 i = 0; i < MIN(count, MAX_ARGUMENTS) && remote->budget > 0; i++) {
		u64 cell = cell_of(remote, frame, names, i);
		u64 object = object__is(remote, cell, "cell")
				     ? remote__word(remote, cell, offsets->object_size)
				     : locals__slot(remote, frame, i);
		struct strbuf name = {}, value = {}, json = {};

		string__put(remote, tuple__item(remote, names, i), &name);
		repr__put(remote, object, &value);
		repr__put_json(remote, object, &json);
		vec__push(out, (struct argument){ strbuf__detach(&name), strbuf__detach(&value),
						  strbuf__detach(&json) });
	}
}

void arguments__free(argument_list *arguments)
{
	vec__for_each(arguments, argument) {
		free(argument->name);
		free(argument->value);
		free(argument->json);
	}
	vec__free(arguments);
}
