// SPDX-License-Identifier: MIT
#include "decode/natives.h"

#include "base/alloc.h"
#include "base/text.h"
#include "base/threading.h"
#include "state.h"

u32 natives__add(struct natives *natives, const char *name, const char *path)
{
	scoped(strbuf__free) struct strbuf valid = {};
	size_t index = 0;

	text__put_bytes(&valid, path, strlen(path));
	guard(&natives->lock);
	/* A library is probed anew whenever it comes back into use. */
	while (index < natives->names.len &&
	       (strcmp(natives->names.items[index].name, name) != 0 ||
		strcmp(natives->names.items[index].path, valid.data) != 0))
		index++;
	if (index == natives->names.len && index < MAX_NATIVES)
		vec__push(&natives->names,
			  (struct native_name){ xstrdup(name), .path = strbuf__detach(&valid) });
	return index < MAX_NATIVES ? FIRST_NATIVE + index : 0;
}

function_ref natives__function(struct natives *natives, struct catalog *catalog, u32 number)
{
	guard(&natives->lock);
	struct native_name *native = &natives->names.items[number - FIRST_NATIVE];

	if (!native->ref)
		native->ref = catalog__add_function(
			catalog,
			&(struct function){ native->name, "", native->path, .kind = FRAME_NATIVE,
					    .origin = ORIGIN_LIBRARY });
	return native->ref;
}

void natives__free(struct natives *natives)
{
	vec__for_each(&natives->names, native) {
		free(native->name);
		free(native->path);
	}
	vec__free(&natives->names);
}
