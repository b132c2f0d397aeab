// SPDX-License-Identifier: MIT
#include "python/dump/greenlets.h"

#include "base/text.h"
#include "python/live/objects.h"

#define MAX_TYPES 4096

/* In words after tp_dict: a dict of weak references. */
#define TYPE_SUBCLASSES 12

/* In words after the head of a greenlet: its C++ object. And from 3.11, of a frame object. */
#define GREENLET_STATE 2
#define FRAME_DATA     1

/*
 * The C++ object points back at the greenlet, and at the frame at which that was suspended. Where
 * varies with the versions of greenlet and of Python, but nothing else in these words is a frame.
 */
#define WORDS_WITH_SELF	 48
#define WORDS_WITH_FRAME 18

static void add_subclasses(struct remote *remote, object_list *types)
{
	for (size_t i = 0; i < types->len; i++) {
		struct dict_cursor cursor = dict__open(
			remote, remote__item(remote, types->items[i], remote->offsets->type_dict,
					     TYPE_SUBCLASSES));

		while (types->len < MAX_TYPES && dict__next(remote, &cursor))
			vec__push(types, object__field(remote, cursor.value, 0));
	}
}

const char *greenlets__find(struct remote *remote, const py_thread_list *states, object_list *found)
{
	u64 interp = states->len ? states->items->interp : 0;
	u64 type = interp__module_global(remote, interp, "greenlet", "greenlet");
	scoped(strbuf__free) struct strbuf version = {};
	scoped(vec__release) object_list types = {};

	if (!type)
		return NULL;
	string__put(remote, interp__module_global(remote, interp, "greenlet", "__version__"),
		    &version);
	if (text__starts_with(strbuf__str(&version), "0.") ||
	    text__starts_with(strbuf__str(&version), "1."))
		return "greenlets are listed from greenlet 2.0 on";
	vec__push(&types, type);
	add_subclasses(remote, &types);
	if (heap__find(remote, types.items, types.len, found))
		return "greenlets are missing: the process's pages cannot be listed";
	return NULL;
}

static bool is_state_of(struct remote *remote, u64 state, u64 greenlet)
{
	for (u64 i = 0; state && i < WORDS_WITH_SELF; i++)
		if (remote__item(remote, state, 0, i) == greenlet)
			return true;
	return false;
}

u64 greenlet__frame(struct remote *remote, u64 greenlet)
{
	u64 state = object__field(remote, greenlet, GREENLET_STATE);

	if (!is_state_of(remote, state, greenlet))
		return 0;
	for (u64 i = 0; i < WORDS_WITH_FRAME; i++) {
		u64 frame = remote__item(remote, state, 0, i);

		if (!object__is(remote, frame, "frame"))
			continue;
		return py_version__since(&remote->plan->version, 11)
			       ? object__field(remote, frame, FRAME_DATA)
			       : frame;
	}
	return 0;
}
