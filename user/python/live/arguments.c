// SPDX-License-Identifier: MIT
#include "python/live/arguments.h"

#include "python/live/objects.h"
#include "python/live/repr.h"

#define MAX_ARGUMENTS 256

/* CO_VARARGS and CO_VARKEYWORDS: each adds one argument. */
#define CODE_STARRED 0xc

static u64 local_at(struct remote *remote, const struct raw_frame *frame, u64 index)
{
	return remote__item(remote, frame->address, remote->layout->frame_locals, index) &
	       ~SLOT_TAG_BITS;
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
		return local_at(remote, frame, index);
	/* Names are interned, so equal ones are one object. */
	for (u64 i = 0; i < cell_count; i++)
		if (tuple__item(remote, cell_names, i) == tuple__item(remote, names, index))
			return local_at(remote, frame, tuple__length(remote, names) + i);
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
				     : local_at(remote, frame, i);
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
