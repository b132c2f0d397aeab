// SPDX-License-Identifier: MIT
#include "python/live/definitions.h"

#include "base/hashmap.h"
#include "python/live/names.h"
#include "python/live/namesakes.h"
#include "python/live/objects.h"

#define MAX_OBJECTS	 4000000
#define MAX_INTERPRETERS 64
#define MAX_ITEMS	 65536
#define MAX_OVERRUNS	 4 /* modules that use up their budget */

#define CODE_GENERATOR 0x220 /* CO_GENERATOR and CO_ASYNC_GENERATOR */
#define CODE_COROUTINE 0x80
#define CODE_NESTED    0x10
#define TYPE_TYPE      (1U << 31)
#define IMMORTAL       (1U << 30)

enum object_kind {
	KIND_OTHER = 1,
	KIND_FUNCTION,
	KIND_CLASS,
	KIND_OLD_CLASS,
	KIND_HOLDER,   /* begins with the function that it wraps */
	KIND_PROPERTY, /* begins with three */
	KIND_CALLABLE,
};

struct object_walk {
	struct remote *remote;
	definition_test wanted;
	void *context;
	definition_list *found;
	VEC(u64) pending;
	struct hashmap kinds, seen;
	struct hashmap classes; /* function -> a class that has it */
	int overruns;
};

static enum object_kind find_kind(struct remote *remote, u64 object)
{
	static const char *const holders[] = { "staticmethod", "classmethod", "method",
					       "instancemethod", "cell" };

	if (object__is(remote, object, "function"))
		return KIND_FUNCTION;
	if (object__type_flags(remote, object) & TYPE_TYPE)
		return KIND_CLASS;
	if (object__is(remote, object, "classobj"))
		return KIND_OLD_CLASS;
	if (object__is(remote, object, "property"))
		return KIND_PROPERTY;
	for (size_t i = 0; i < ARRAY_SIZE(holders); i++)
		if (object__is(remote, object, holders[i]))
			return KIND_HOLDER;
	if (remote__word(remote, object__type(remote, object), remote->offsets->type_call) &&
	    remote__word(remote, object__type(remote, object), remote->offsets->type_dict_offset))
		return KIND_CALLABLE;
	return KIND_OTHER;
}

static enum object_kind kind_of(struct object_walk *walk, u64 object)
{
	struct hashmap_entry *kind =
		hashmap__slot(&walk->kinds, object__type(walk->remote, object));

	return kind->value = kind->value ?: find_kind(walk->remote, object);
}

static bool is_new(struct object_walk *walk, u64 object)
{
	return object && walk->seen.len < MAX_OBJECTS &&
	       !hashmap__slot(&walk->seen, object)->value++;
}

static void add(struct object_walk *walk, u64 object)
{
	if (object && kind_of(walk, object) != KIND_OTHER && is_new(walk, object))
		vec__push(&walk->pending, object);
}

static void add_values(struct object_walk *walk, u64 dict, u64 class)
{
	struct dict_cursor cursor = dict__open(walk->remote, dict);

	while (dict__next(walk->remote, &cursor)) {
		add(walk, cursor.value);
		if (class && kind_of(walk, cursor.value) == KIND_FUNCTION)
			hashmap__slot(&walk->classes, cursor.value)->value = class;
	}
}

static bool is_wanted(struct object_walk *walk, u64 code, u64 class, const char *module)
{
	scoped(strbuf__free) struct strbuf name = {}, file = {}, class_name = {}, shown = {};
	struct remote *remote = walk->remote;

	if (!string__put(remote, remote__word(remote, code, remote->layout->code_name), &name))
		return false;
	string__put(remote, remote__word(remote, code, remote->layout->code_file), &file);
	namesakes__put_class(remote, code, class, &class_name);
	names__put_shown(&shown, &(struct code_names){ module, strbuf__str(&name),
						       strbuf__str(&file), class_name.data });
	return walk->wanted(walk->context, strbuf__str(&shown), names__module(module));
}

/* A function that is not nested has a closure only for `__class__`. */
static void add_definition(struct object_walk *walk, u64 code, u64 globals, u64 class,
			   bool has_closure)
{
	struct remote *remote = walk->remote;
	const struct py_version *version = &remote->plan->version;
	u32 flags = remote__u32(remote, code, remote->layout->code_flags);
	struct definition definition = { code, globals,
					 code + remote->layout->object_type - sizeof(u64),
					 .class = class, .is_coroutine = flags & CODE_COROUTINE };

	if (remote__u32(remote, definition.counter, 0) >= IMMORTAL)
		definition.obstacle = "its code is immortal";
	else if (flags & CODE_GENERATOR)
		definition.obstacle = "it is a generator";
	else if (flags & CODE_NESTED)
		definition.obstacle = "it is defined anew by each call of the function around it";
	else if (has_closure && py_version__since(version, 9) && !py_version__since(version, 11))
		definition.obstacle =
			"it uses super(), which in this version looks like a call of it";
	vec__push(walk->found, definition);
}

/* A function's own code, and all that is among its constants. */
static void visit_function(struct object_walk *walk, u64 function)
{
	struct remote *remote = walk->remote;
	const struct py_offsets *offsets = remote->offsets;
	u64 globals = remote__word(remote, function, offsets->function_globals);
	u64 closure = remote__word(remote, function, offsets->function_closure);
	u64 own = remote__word(remote, function, offsets->function_code);
	const struct hashmap_entry *holder = hashmap__find(&walk->classes, function);
	u64 class = holder ? holder->value : 0;
	scoped(strbuf__free) struct strbuf module = {};
	scoped(vec__release) VEC(u64) codes = {};

	for (u64 i = 0; i < MIN(tuple__length(remote, closure), MAX_ITEMS); i++)
		add(walk, tuple__item(remote, closure, i));
	if (!is_new(walk, own))
		return;
	string__put(remote, dict__get(remote, globals, "__name__"), &module);
	vec__push(&codes, own);
	for (size_t next = 0; next < codes.len; next++) {
		u64 code = codes.items[next];
		u64 constants = remote__word(remote, code, offsets->code_constants);

		if (is_wanted(walk, code, class, strbuf__str(&module)))
			add_definition(walk, code, globals, class, tuple__length(remote, closure));
		for (u64 i = 0; i < MIN(tuple__length(remote, constants), MAX_ITEMS); i++) {
			u64 item = tuple__item(remote, constants, i);

			if (object__type(remote, item) == object__type(remote, own) &&
			    is_new(walk, item))
				vec__push(&codes, item);
		}
	}
}

static void visit(struct object_walk *walk, u64 object)
{
	struct remote *remote = walk->remote;
	u32 header = remote->offsets->object_size;
	enum object_kind kind = kind_of(walk, object);

	if (kind == KIND_FUNCTION)
		visit_function(walk, object);
	if (kind == KIND_FUNCTION || kind == KIND_CALLABLE)
		add(walk, object__attribute(remote, object, "__wrapped__"));
	if (kind == KIND_CLASS &&
	    remote__u32(remote, object, remote->layout->type_flags) & TYPE_HEAP)
		add_values(walk, remote__word(remote, object, remote->offsets->type_dict), object);
	if (kind == KIND_OLD_CLASS)
		add_values(walk, remote__item(remote, object, header, 1), 0);
	for (int i = 0; i < (kind == KIND_PROPERTY ? 3 : kind == KIND_HOLDER); i++)
		add(walk, remote__item(remote, object, header, i));
}

static void visit_modules(struct object_walk *walk, u64 interp)
{
	struct remote *remote = walk->remote;
	struct dict_cursor modules =
		dict__open(remote, remote__word(remote, interp, remote->offsets->interp_modules));

	for (int i = 0; i < MAX_ITEMS && dict__next(remote, &modules); i++) {
		add_values(walk, remote__word(remote, modules.value, remote->offsets->object_size),
			   0);
		while (walk->pending.len)
			visit(walk, walk->pending.items[--walk->pending.len]);
		/* Each module has a budget of its own, and MAX_OBJECTS bounds the sum. */
		if (remote->budget <= 0 && ++walk->overruns >= MAX_OVERRUNS)
			return;
		remote__refresh(remote);
	}
}

bool definitions__find(struct remote *remote, definition_test wanted, void *context,
		       definition_list *found)
{
	struct object_walk walk = { remote, wanted, context, .found = found };
	u64 interp = remote__global(remote, remote->plan->globals.interp_head);
	bool whole;

	for (int i = 0; interp && i < MAX_INTERPRETERS; i++) {
		visit_modules(&walk, interp);
		interp = remote__word(remote, interp, remote->layout->interp_next);
	}
	whole = !walk.overruns && walk.seen.len < MAX_OBJECTS;
	vec__free(&walk.pending);
	hashmap__drop(&walk.kinds);
	hashmap__drop(&walk.seen);
	hashmap__drop(&walk.classes);
	return whole;
}

const char *definitions__obstacle(const struct py_version *version)
{
	return version->free_threaded ? "a free-threaded build counts no references to code" : NULL;
}

/* These two versions step over the calling instruction's inline cache once the frame is made. */
bool definitions__is_one_call(const struct py_version *version, s32 moved)
{
	if (version->major == 3 && version->minor == 11)
		return moved == 0 || moved == 8;
	if (version->major == 3 && version->minor == 12)
		return moved == 0 || moved == 2 || moved == 6 || moved == 18;
	return moved == 0;
}
