// SPDX-License-Identifier: MIT
#include "python/live/definitions.h"

#include "base/hashmap.h"
#include "python/live/frames.h"
#include "python/live/heap.h"
#include "python/live/names.h"
#include "python/live/namesakes.h"
#include "python/live/objects.h"

#define MAX_CODES_SEEN 4000000
#define MAX_ITEMS      65536

struct search {
	struct remote *remote;
	definition_test wanted;
	void *context;
	definition_list *found;
	struct hashmap seen, modules; /* code objects; the names of globals */
	struct hashmap classes;	      /* by function */
};

static void search__free(struct search *search)
{
	hashmap__drop(&search->seen);
	hashmap__free_all(&search->modules);
	hashmap__drop(&search->classes);
}

static bool is_new(struct search *search, u64 code)
{
	return search->seen.len < MAX_CODES_SEEN && !hashmap__slot(&search->seen, code)->value++;
}

static const char *module_of(struct search *search, u64 globals)
{
	struct hashmap_entry *known = hashmap__slot(&search->modules, globals);
	struct strbuf name = {};

	if (!known->pointer) {
		string__put(search->remote, dict__get(search->remote, globals, "__name__"), &name);
		known->pointer = strbuf__detach(&name);
	}
	return known->pointer;
}

static bool is_wanted(struct search *search, const struct definition *definition)
{
	scoped(strbuf__free) struct strbuf name = {}, file = {}, class_name = {}, shown = {};
	const char *module = module_of(search, definition->globals);
	struct remote *remote = search->remote;
	u64 code = definition->code;

	if (!string__put(remote, remote__word(remote, code, remote->layout->code_name), &name))
		return false;
	string__put(remote, remote__word(remote, code, remote->layout->code_file), &file);
	namesakes__put_class(remote, code, definition->class, &class_name);
	names__put_shown(&shown, &(struct code_names){ module, strbuf__str(&name),
						       strbuf__str(&file), class_name.data });
	return search->wanted(search->context, strbuf__str(&shown), names__module(module));
}

/* A module's own code has begun already, so only its constants count. */
static void visit_code(struct search *search, struct definition outermost, bool with_itself)
{
	struct remote *remote = search->remote;
	u64 code_type = object__type(remote, outermost.code);
	scoped(vec__release) definition_list all = {};

	if (object__is(remote, outermost.code, "code") && is_new(search, outermost.code))
		vec__push(&all, outermost);
	for (size_t next = 0; next < all.len; next++) {
		u64 constants =
			remote__word(remote, all.items[next].code, remote->offsets->code_constants);

		if ((next || with_itself) && is_wanted(search, &all.items[next]))
			vec__push(search->found, all.items[next]);
		for (u64 i = 0; i < MIN(tuple__length(remote, constants), MAX_ITEMS); i++) {
			u64 item = tuple__item(remote, constants, i);

			if (object__type(remote, item) == code_type && is_new(search, item))
				vec__push(&all, (struct definition){
							item, .globals = outermost.globals });
		}
	}
}

void definitions__in_code(struct remote *remote, u64 code, u64 globals, definition_test wanted,
			  void *context, definition_list *found)
{
	scoped(search__free) struct search search = { remote, wanted, context, .found = found };

	visit_code(&search, (struct definition){ code, .globals = globals }, false);
}

/* Notes the class of each method in a module's classes. Returns the type of functions, or 0. */
static u64 visit_module(struct search *search, u64 module)
{
	struct remote *remote = search->remote;
	struct dict_cursor globals =
		dict__open(remote, remote__word(remote, module, remote->offsets->object_size));
	u64 function_type = 0;

	while (dict__next(remote, &globals)) {
		struct dict_cursor members = {};

		if (!function_type && object__is(remote, globals.value, "function"))
			function_type = object__type(remote, globals.value);
		if (object__type_flags(remote, globals.value) & TYPE_IS_TYPE &&
		    is_new(search, globals.value) &&
		    remote__u32(remote, globals.value, remote->layout->type_flags) & TYPE_IS_HEAP)
			members = dict__open(remote, remote__word(remote, globals.value,
								  remote->offsets->type_dict));
		while (dict__next(remote, &members))
			hashmap__slot(&search->classes, members.value)->value = globals.value;
	}
	return function_type;
}

static u64 visit_modules(struct search *search)
{
	struct remote *remote = search->remote;
	u64 interp = remote__global(remote, remote->plan->globals.interp_head), function_type = 0;
	struct dict_cursor modules =
		dict__open(remote, remote__word(remote, interp, remote->offsets->interp_modules));

	for (int i = 0; i < MAX_ITEMS && dict__next(remote, &modules); i++) {
		function_type = visit_module(search, modules.value) ?: function_type;
		remote__refresh(remote);
	}
	return function_type;
}

static void visit_function(struct search *search, u64 function)
{
	struct remote *remote = search->remote;
	struct definition own = { remote__word(remote, function, remote->layout->function_code),
				  remote__word(remote, function, remote->offsets->function_globals),
				  function, hashmap__value(&search->classes, function) };

	if (object__type_flags(remote, own.globals) & TYPE_IS_DICT)
		visit_code(search, own, true);
}

static void visit_frames(struct search *search)
{
	scoped(vec__release) py_thread_list threads = {};

	threads__list(search->remote, &threads);
	vec__for_each(&threads, thread) {
		scoped(vec__release) raw_frame_list frames = {};

		frames__walk(search->remote, thread->tstate, &frames);
		vec__for_each(&frames, frame)
			visit_code(search,
				   (struct definition){ frame->code, .globals = frame->globals },
				   false);
	}
}

bool definitions__find(struct remote *remote, definition_test wanted, void *context,
		       definition_list *found)
{
	scoped(search__free) struct search search = { remote, wanted, context, .found = found };
	scoped(vec__release) object_list functions = {};
	u64 function_type = visit_modules(&search);
	int err = function_type ? heap__find(remote, &function_type, 1, &functions) : 0;

	vec__for_each(&functions, function) {
		visit_function(&search, *function);
		remote__renew_budget(remote);
	}
	visit_frames(&search);
	return !err && search.seen.len < MAX_CODES_SEEN;
}
