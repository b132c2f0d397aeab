// SPDX-License-Identifier: MIT
#include "python/dump/locals.h"

#include "python/live/objects.h"

#define MAX_LOCALS UINT16_MAX

/* Of a code object. Without it, the variables are in a dict. */
#define CODE_OPTIMIZED 0x1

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
