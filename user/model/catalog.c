// SPDX-License-Identifier: MIT
#include "model/catalog.h"

#include "base/alloc.h"

static function_ref add_mark(struct catalog *catalog, const char *name)
{
	struct function mark = { .name = name, .origin = ORIGIN_LIBRARY };

	return catalog__add_function(catalog, &mark);
}

struct catalog *catalog__new(void)
{
	struct catalog *catalog = xnew(struct catalog);

	add_mark(catalog, "<unknown>");
	catalog__add_stack(catalog, NULL, 0);
	return catalog;
}

void catalog__free(struct catalog *catalog)
{
	intern__free(&catalog->strings);
	intern__free(&catalog->functions);
	intern__free(&catalog->stacks);
	free(catalog);
}

const char *catalog__add_string(struct catalog *catalog, const char *text)
{
	return intern__text(&catalog->strings, text);
}

static bool is_declared_own(const struct catalog *catalog, const struct function *function)
{
	if (function->kind != FRAME_PYTHON || function->origin != ORIGIN_LIBRARY ||
	    !function->file[0])
		return false;
	vec__for_each(&catalog->own, pattern)
		if (module__matches(*pattern, function->module, function->file))
			return true;
	return false;
}

function_ref catalog__add_function(struct catalog *catalog, const struct function *function)
{
	/* With its strings interned, and no padding, a function's bytes are its identity. */
	struct function copy = *function;

	copy.name = catalog__add_string(catalog, function->name);
	copy.module = catalog__add_string(catalog, function->module);
	copy.file = catalog__add_string(catalog, function->file);
	if (is_declared_own(catalog, &copy))
		copy.origin = ORIGIN_OWN;
	return intern__add(&catalog->functions, &copy, sizeof(copy));
}

stack_ref catalog__add_stack(struct catalog *catalog, const struct frame *frames, size_t len)
{
	return intern__add(&catalog->stacks, len ? (const void *)frames : "",
			   len * sizeof(*frames));
}

void catalog__keep_string(struct catalog *catalog, const char *text)
{
	u32 index = intern__add(&catalog->strings, text, strlen(text));

	catalog->strings.all.items[index].kept = true;
}

void catalog__keep_frames(struct catalog *catalog, struct stack frames)
{
	for (size_t i = 0; i < frames.len; i++)
		catalog__keep_function(catalog, frames.frames[i].function);
}

void catalog__keep_stack(struct catalog *catalog, stack_ref ref)
{
	catalog->stacks.all.items[ref].kept = true;
	catalog__keep_frames(catalog, catalog__stack(catalog, ref));
}

void catalog__rotate(struct catalog *catalog)
{
	catalog__keep_function(catalog, 0);
	catalog__keep_stack(catalog, 0);
	vec__for_each(&catalog->functions.all, entry) {
		const struct function *function = (const void *)entry->data;

		/* Machine code is named once for each address, and there is only so much of it. */
		entry->kept |= function && function->kind >= FRAME_NATIVE;
		if (function && entry->kept) {
			catalog__keep_string(catalog, function->name);
			catalog__keep_string(catalog, function->module);
			catalog__keep_string(catalog, function->file);
		}
	}
	intern__sweep(&catalog->stacks);
	intern__sweep(&catalog->functions);
	intern__sweep(&catalog->strings);
	catalog->generation++;
}

function_ref catalog__cut_mark(struct catalog *catalog)
{
	return add_mark(catalog, "<stack cut>");
}

function_ref catalog__outside_mark(struct catalog *catalog)
{
	return add_mark(catalog, "<no Python frame>");
}

stack_ref catalog__unknown_owner(struct catalog *catalog)
{
	return catalog__add_stack(catalog,
				  &(struct frame){ add_mark(catalog, "<owner unknown>"), 0 }, 1);
}

void frames__reverse(struct frame *frames, size_t count)
{
	for (size_t i = 0; i < count / 2; i++) {
		struct frame outer = frames[count - 1 - i];

		frames[count - 1 - i] = frames[i];
		frames[i] = outer;
	}
}

size_t catalog__own_depth(const struct catalog *catalog, struct stack stack, function_ref also)
{
	for (; stack.len; stack.len--) {
		function_ref function = stack.frames[stack.len - 1].function;

		if (function == also || catalog__function(catalog, function)->origin == ORIGIN_OWN)
			break;
	}
	return stack.len;
}
