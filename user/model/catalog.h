/* SPDX-License-Identifier: MIT */
/*
 * The functions and stacks that events refer to by number. Each is stored once, whichever process
 * it came from. Numbers count up in order of first appearance, until the catalog is rotated.
 */
#pragma once

#include "base/intern.h"
#include "model/modules.h"

typedef u32 function_ref; /* 0: a function whose name is not known */
typedef u32 stack_ref;	  /* 0: the empty stack */

enum frame_kind {
	FRAME_PYTHON,
	FRAME_BUILTIN,
	FRAME_NATIVE,
	FRAME_KERNEL,
	NR_FRAME_KINDS,
};

/* Whose code it is, which decides what the text tree folds. */
enum origin {
	ORIGIN_OWN,
	ORIGIN_LIBRARY, /* the standard library, site-packages, entry-point scripts, all but Python
			 */
	ORIGIN_IMPORT,	/* the import machinery */
	NR_ORIGINS,
};

/* The strings are valid UTF-8 and never NULL, but may hold control characters. */
struct function {
	const char *name;   /* as shown: "json.loads", but "main" in the main script */
	const char *module; /* "json", "__main__"; "" if there is none */
	const char *file;   /* source file; for native code, the library */
	u32 line;
	u16 kind;
	u8 origin;
	bool coroutine; /* it is an `async def` */
	const struct call_value
		*group; /* NULL unless it stands for those calls alone; never stored */
};

struct frame {
	function_ref function;
	u32 line; /* where it is now; 0 if not known */
};

/* Outermost first. One that was cut short begins with catalog__cut_mark(). */
struct stack {
	const struct frame *frames;
	size_t len;
};

void frames__reverse(struct frame *frames, size_t count);

struct catalog {
	struct intern strings, functions, stacks;
	u32 generation;
	pattern_list own; /* borrowed: modules whose functions are added as ORIGIN_OWN */
};

struct catalog *catalog__new(void);
void catalog__free(struct catalog *catalog);
DEFINE_CLEANUP(struct catalog *, catalog__free)

/* Each of these copies what it is given. */
const char *catalog__add_string(struct catalog *catalog, const char *text);
function_ref catalog__add_function(struct catalog *catalog, const struct function *function);
stack_ref catalog__add_stack(struct catalog *catalog, const struct frame *frames, size_t len);

/* The function that stands for the outer frames of a stack that could not be read to its end. */
function_ref catalog__cut_mark(struct catalog *catalog);

/* The function that stands for an empty stack, where a table or a tree needs a name for it. */
function_ref catalog__outside_mark(struct catalog *catalog);

/* The stack that is charged with memory whose owner cannot be told. */
stack_ref catalog__unknown_owner(struct catalog *catalog);

/* How many frames there are up to the innermost that is of the user's own code, or of `also`. */
size_t catalog__own_depth(const struct catalog *catalog, struct stack stack, function_ref also);

/*
 * To rotate, every holder of a number or a string keeps it first. What is kept stays as it is; the
 * rest is freed, and its numbers are used again, so no recorder may be reading the catalog.
 */
void catalog__keep_string(struct catalog *catalog, const char *text);
void catalog__keep_frames(struct catalog *catalog, struct stack frames);
void catalog__keep_stack(struct catalog *catalog, stack_ref ref);
void catalog__rotate(struct catalog *catalog);

static inline void catalog__keep_function(struct catalog *catalog, function_ref ref)
{
	catalog->functions.all.items[ref].kept = true;
}

static inline const struct function *catalog__function(const struct catalog *catalog,
						       function_ref ref)
{
	return (const void *)catalog->functions.all.items[ref].data;
}

static inline struct stack catalog__stack(const struct catalog *catalog, stack_ref ref)
{
	const struct interned *stack = &catalog->stacks.all.items[ref];

	return (struct stack){ (const void *)stack->data, stack->size / sizeof(struct frame) };
}

static inline size_t catalog__function_count(const struct catalog *catalog)
{
	return catalog->functions.all.len;
}

static inline size_t catalog__stack_count(const struct catalog *catalog)
{
	return catalog->stacks.all.len;
}

#define GENERATION_SIZE (2U << 20) /* above which a long run rotates */

/* About the memory that this generation has added. */
static inline size_t catalog__size(const struct catalog *catalog)
{
	return catalog->strings.size + catalog->functions.size + catalog->stacks.size;
}
