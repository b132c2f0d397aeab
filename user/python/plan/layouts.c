// SPDX-License-Identifier: MIT
#include "python/plan/layouts.h"

#include "base/error.h"
#include "base/reader.h"

#define DEBUG_COOKIE "xdebugpy"

#define FIRST_WITH_ARGUMENT 90 /* of Python 2's opcodes */

struct members {
	struct py_layout layout;
	struct py_offsets offsets;
};

/* A value for one member of the above. */
struct setting {
	u16 at, size;
	u32 value;
};

#define SET(member, number)                                                                     \
	{                                                                                       \
		offsetof(struct members, member), sizeof(((struct members *)0)->member), number \
	}
#define END \
	{   \
	}

struct build {
	u8 major, minor;
	bool free_threaded, trace_refs;
	const struct build *base;
	const struct setting *changes;	 /* against the base */
	const struct setting *published; /* each value is a position in _Py_DebugOffsets */
	const char *const *opcodes;
	const u8 *units;
};

#include "python/plan/layouts.inc"

_Static_assert(ARRAY_SIZE(builds) <= MAX_BUILDS, "BPF has a table for each");

static const struct build *find_build(const struct py_version *version)
{
	/* From 3.13 Py_TRACE_REFS keeps its list outside the objects. */
	bool trace_refs = version->trace_refs && !py_version__since(version, 13);

	for (size_t i = 0; i < ARRAY_SIZE(builds); i++)
		if (builds[i]->major == version->major && builds[i]->minor == version->minor &&
		    builds[i]->free_threaded == version->free_threaded &&
		    builds[i]->trace_refs == trace_refs)
			return builds[i];
	return NULL;
}

static void set(struct members *members, const struct setting *setting, u32 value)
{
	memcpy((char *)members + setting->at, &value, setting->size);
}

/* Applies the chain of bases, oldest first. */
static void apply_tables(struct members *members, const struct build *build)
{
	const struct build *chain[ARRAY_SIZE(builds)];
	size_t len = 0;

	for (; build; build = build->base)
		chain[len++] = build;
	memset(members, ABSENT & 0xff, sizeof(*members));
	while (len--)
		for (const struct setting *change = chain[len]->changes; change->size; change++)
			set(members, change, change->value);
}

/* False if the bytes are not the _Py_DebugOffsets that the build's headers describe. */
static bool apply_published(struct members *members, const struct build *build, struct reader all)
{
	const struct members tables = *members;
	struct py_offsets *offsets = &members->offsets;

	for (const struct setting *place = build->published; place->size; place++) {
		struct reader reader = all;
		u64 value;

		reader__bytes(&reader, place->value);
		value = reader__u64(&reader);
		if (reader.failed || value >= ABSENT)
			return false;
		set(members, place, value);
	}

	/* These follow the public part of the thread state, which micro releases extend. */
	offsets->tstate_running_loop += offsets->tstate_size - tables.offsets.tstate_size;
	if (offsets->tstate_running_task != ABSENT)
		offsets->tstate_running_task += offsets->tstate_size - tables.offsets.tstate_size;

	/* The ABI fixes these for a whole series. If they differ, the struct itself has changed. */
	return members->layout.object_type == tables.layout.object_type &&
	       members->layout.type_name == tables.layout.type_name &&
	       members->layout.code_name == tables.layout.code_name &&
	       members->layout.str_ascii_data == tables.layout.str_ascii_data;
}

/* What tells functions of one name apart; see identity.h. */
static void share_with_bpf(struct plan *plan)
{
	bool has_columns = py_version__since(&plan->version, 11);
	struct py_layout *layout = &plan->layout;

	layout->code_tuples = plan->offsets.code_constants;
	layout->code_tuple_count = has_columns ? 2 : 4;
	layout->code_body =
		has_columns ? layout->code_line_table : layout->code_tuples - sizeof(u64);
}

int layouts__fill(struct plan *plan, const void *runtime, size_t size)
{
	const struct build *build = find_build(&plan->version);
	struct members members;

	if (!build)
		return fail(-ENOTSUP, "CPython %s is not supported", plan->version.text);
	apply_tables(&members, build);

	if (build->published && runtime &&
	    (size < strlen(DEBUG_COOKIE) ||
	     memcmp(runtime, DEBUG_COOKIE, strlen(DEBUG_COOKIE)) != 0 ||
	     !apply_published(&members, build, reader__of(runtime, size))))
		return fail(
			-ENOTSUP,
			"CPython %s is not supported: its structs are not those of a %u.%u release",
			plan->version.text, build->major, build->minor);

	plan->layout = members.layout;
	plan->offsets = members.offsets;
	share_with_bpf(plan);
	plan->offsets.extended_arg = opcode__number(&plan->version, "EXTENDED_ARG");
	/*
	 * RETURN_GENERATOR and POP_TOP. In 3.15 a generator stands past the first, and
	 * function__entry fires at it, for the call that only makes the generator.
	 */
	plan->layout.generator_prologue = py_version__since(&plan->version, 15) ? 2 : 4;
	for (plan->layout.build = 0; builds[plan->layout.build] != build;)
		plan->layout.build++;
	return 0;
}

const char *opcode__name(const struct py_version *version, u8 opcode)
{
	const struct build *build = find_build(version);

	return build && build->opcodes ? build->opcodes[opcode] : NULL;
}

u32 opcode__size(const struct py_version *version, u8 opcode)
{
	const struct build *build = find_build(version);

	if (version->major == 2)
		return opcode < FIRST_WITH_ARGUMENT ? 1 : 3;
	return 2 * (build && build->units ? build->units[opcode] : 1);
}

bool opcode__raises_again(const struct py_version *version, u8 opcode)
{
	enum {
		RERAISE_3_9 = 48,
		END_ASYNC_FOR = 54,
		END_FINALLY = 88,
		RERAISE_3_10 = 119,
		RAISE_VARARGS = 130
	};
	const char *name = opcode__name(version, opcode) ?: "";

	if (py_version__since(version, 11))
		return strstr(name, "RAISE") || strstr(name, "END_ASYNC_FOR") ||
		       strstr(name, "CLEANUP_THROW");
	return opcode == RAISE_VARARGS ||
	       (opcode == END_ASYNC_FOR && py_version__since(version, 8)) ||
	       opcode == (py_version__since(version, 10)  ? RERAISE_3_10
			  : py_version__since(version, 9) ? RERAISE_3_9
							  : END_FINALLY);
}

int opcode__number(const struct py_version *version, const char *name)
{
	for (int opcode = 0; opcode < NR_OPCODES; opcode++) {
		const char *known = opcode__name(version, opcode);

		if (known && strcmp(known, name) == 0)
			return opcode;
	}
	return -1;
}
