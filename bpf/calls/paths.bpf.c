// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "calls/paths.h"

#include "core/frame.h"
#include "core/lookup.h"

#define NO_LOCAL      0xffff
#define MAX_OWN_CELLS 256

#define CODE_VARARGS	 0x4
#define CODE_VARKEYWORDS 0x8
#define KIND_FREE	 0x80 /* of a local that holds the cell of an outer function */

/* Of C code, which stands for None. It is no enum item_kind. */
#define EMPTY_SLOT 0xff

#define REAL_INFINITY 0x7ff0000000000000LL

struct value_plan value_plan;

static __always_inline __u64 local_names(struct thread *thread, const struct object_reader *reader)
{
	return peek_word(thread, reader->code + objects_of(thread)->code_local_names);
}

__noinline int paths__learn_code(struct thread *thread, struct object_reader *reader,
				 __u32 readings)
{
	struct known_code *code;
	__u64 names;

	if (!config.objects || !thread || !reader)
		return -EINVAL;
	code = paths__code(reader);
	code->image = thread->who.image;
	code->at_entry = code->at_return = 0;
	for (int i = 0; i < MAX_READINGS; i++) {
		code->at_entry |= value_plan.at_entry[i] * (readings >> i & 1);
		code->at_return |= value_plan.at_return[i] * (readings >> i & 1);
	}
	code->is_judged = value_plan.logic_len && readings & 1;
	names = local_names(thread, reader);
	for (int i = 0; i < MAX_PATHS; i++)
		if ((code->at_entry | code->at_return) >> i & 1) {
			int index = keys__find_in_tuple(thread, names, value_plan.paths[i].steps);

			code->locals[i] = index < 0 ? NO_LOCAL : index;
		}
	code->address = thread->fault ? 0 : reader->code;
	return 0;
}

static __always_inline __u64 slot_of(struct thread *thread, const struct object_reader *reader,
				     __u64 index)
{
	return peek_word(thread, reader->frame + thread->image.layout.frame_locals +
					 index * sizeof(__u64)) &
	       ~CODE_TAG_BITS;
}

struct cell_search {
	struct thread *thread;
	__u64 cells, name;
	int found;
};

/* Names are interned, so equal ones are one object. */
static long try_cell(__u32 index, struct cell_search *search)
{
	if (tuple__item(search->thread, search->cells, index) == search->name)
		search->found = (int)index;
	return search->found >= 0;
}

/* Up to 3.10, an argument that an inner function uses moves to a cell after the locals. */
__noinline __u64 paths__moved_local(struct thread *thread, struct object_reader *reader,
				    __u32 index)
{
	struct cell_search search = { thread, .found = -1 };
	__u64 names, cell;

	if (!config.objects || !thread || !reader || objects_of(thread)->code_cell_names == ABSENT)
		return 0;
	names = local_names(thread, reader);
	search.name = tuple__item(thread, names, index);
	search.cells = peek_word(thread, reader->code + objects_of(thread)->code_cell_names);
	repeat(MIN(tuple__length(thread, search.cells), MAX_OWN_CELLS), try_cell, &search, cells);
	cell = search.found < 0
		       ? 0
		       : slot_of(thread, reader, tuple__length(thread, names) + search.found);
	return cell ? peek_word(thread, cell + objects_of(thread)->object_size) : 0;
}

/* Goes to the local's value. Fails with -ENOENT if it has none. */
__noinline int paths__visit_local(struct thread *thread, struct object_reader *reader, __u32 index)
{
	const struct py_offsets *objects;
	__u64 object, kinds;

	if (!config.objects || !thread || !reader)
		return -EINVAL;
	objects = objects_of(thread);
	object = slot_of(thread, reader, index) ?: paths__moved_local(thread, reader, index);
	if (!object || reader__visit(thread, reader, object))
		return -ENOENT;
	if (!objects->kind_cell ||
	    (reader__type(reader)->kind != KIND_CELL && reader__type(reader)->kind != KIND_UNNAMED))
		return 0;
	kinds = peek_word(thread, reader->code + objects->code_local_kinds);
	if (!(peek_as(__u8, thread, kinds + thread->image.layout.bytes_data + index) &
	      (objects->kind_cell | KIND_FREE)))
		return 0;
	object = reader__field(thread, reader, objects->object_size);
	return object ? reader__visit(thread, reader, object) : -ENOENT;
}

static __always_inline int visit_root(struct thread *thread, struct object_reader *reader,
				      const struct planned_path *path, __u32 number)
{
	__u16 local = paths__code(reader)->locals[number % MAX_PATHS];

	if (path->steps[0].kind == STEP_RESULT)
		return reader->result && !reader__visit(thread, reader, reader->result)
			       ? 0
			       : ITEM_NO_RESULT;
	if (local == NO_LOCAL)
		return ITEM_NO_LOCAL;
	return paths__visit_local(thread, reader, local) ? ITEM_UNBOUND : 0;
}

/* Returns 0 at the end of the path, and else the enum item_kind that stands in for its value. */
__noinline int paths__follow(struct thread *thread, struct object_reader *reader, __u64 number)
{
	int failure;

	barrier_var(number);
	if (!config.objects || !thread || !reader || number >= MAX_PATHS)
		return ITEM_UNREADABLE;
	reader->step = 0;
	failure = visit_root(thread, reader, &value_plan.paths[number], number);
	if (failure)
		return failure;
#pragma nounroll
	for (__u64 step = 1; step < MAX_PATH_STEPS; step++) {
		__s64 next;

		if (thread->fault || step >= value_plan.paths[number].len)
			break;
		reader->step = step;
		next = lookup__step(thread, reader, &value_plan.paths[number].steps[step],
				    number * MAX_PATH_STEPS + step);
		if (next <= 0)
			return (int)-next ?: EMPTY_SLOT;
		reader__visit(thread, reader, next);
	}
	return 0;
}

/* Adds an item for the path that was just followed, and makes the tests of it. */
__noinline int paths__conclude(struct thread *thread, struct object_reader *reader, __u64 number,
			       int kind)
{
	const struct planned_path *path;
	__u32 used;

	barrier_var(number);
	if (!config.objects || !thread || !reader || number >= MAX_PATHS ||
	    !reader__has_room(reader))
		return -ENOSPC;
	path = &value_plan.paths[number];
	used = reader->used;
	if (!kind && !thread->fault) {
		reader->step = MAX_PATH_STEPS;
		kind = value__put(thread, reader, number, path->wrap);
	}
	if (thread->fault) {
		reader->used = used;
		kind = ITEM_UNREADABLE;
	}
	if (kind == EMPTY_SLOT)
		value__put_kind(thread, reader, number,
				reader->step + 1 == path->len && !path->wrap ? ITEM_NONE
									     : ITEM_NO_ATTRIBUTE);
	else if (kind)
		value__put_kind(thread, reader, number, kind);
	return path->tests ? paths__test(reader, path->tests, reader__item_at(reader, reader->last))
			   : 0;
}

struct following {
	struct thread *thread;
	struct object_reader *reader;
	__u64 names, fault;
	__u32 count;
};

/* Keeps the first fault for the caller, and lets the next path begin without one. */
static __always_inline void put_fault_aside(struct thread *thread, __u64 *fault)
{
	*fault = *fault ?: thread->fault;
	thread->fault = 0;
}

static long put_argument(__u32 index, struct following *job)
{
	struct thread *thread = job->thread;
	struct object_reader *reader = job->reader;

	if (index == MAX_ARGUMENTS || reader->used > VALUES_ROOM * 3 / 4) {
		value__put_kind(thread, reader, ITEM_OF_MORE, ITEM_NONE);
		return 1;
	}
	value__put_at(thread, reader, tuple__item(thread, job->names, index), ITEM_OF_NAME);
	if (paths__visit_local(thread, reader, index))
		value__put_kind(thread, reader, ITEM_OF_ARGUMENT,
				thread->fault ? ITEM_UNREADABLE : ITEM_UNBOUND);
	else
		value__put(thread, reader, ITEM_OF_ARGUMENT, WRAP_NONE);
	put_fault_aside(thread, &job->fault);
	return 0;
}

__noinline int paths__put_arguments(struct thread *thread, struct object_reader *reader)
{
	struct following job = { thread, reader };
	const struct py_offsets *objects;
	__u32 flags;

	if (!config.objects || !thread || !reader)
		return -EINVAL;
	objects = objects_of(thread);
	flags = peek_as(__u32, thread, reader->code + thread->image.layout.code_flags);
	job.names = local_names(thread, reader);
	job.count = peek_as(__u32, thread, reader->code + objects->code_args) +
		    !!(flags & CODE_VARARGS) + !!(flags & CODE_VARKEYWORDS);
	if (objects->code_keyword_args != ABSENT)
		job.count += peek_as(__u32, thread, reader->code + objects->code_keyword_args);
	repeat(job.count, put_argument, &job, names);
	thread->fault = job.fault;
	return 0;
}

__noinline int paths__read(struct thread *thread, struct object_reader *reader, __u32 paths)
{
	__u64 fault = 0;

	if (!config.objects || !thread || !reader)
		return -EINVAL;
	reader->used = 0;
	reader->results = (struct truths){};
#pragma nounroll
	for (__u32 i = 0; i < MAX_PATHS && (__u16)paths >> i; i++) {
		put_fault_aside(thread, &fault);
		if (paths >> i & 1)
			paths__conclude(thread, reader, i, paths__follow(thread, reader, i));
	}
	put_fault_aside(thread, &fault);
	if (paths & ALL_ARGUMENTS)
		paths__put_arguments(thread, reader);
	thread->fault = fault ?: thread->fault;
	return 0;
}

static __always_inline int order_of(__s64 number, __s64 other)
{
	return number < other ? ORDER_LESS : number > other ? ORDER_GREATER : ORDER_EQUAL;
}

/* For a text in the reader's last item. Only whether it is the same is told. */
static __always_inline int compare_text(struct object_reader *reader, const struct path_key *key)
{
	const struct value_item *item = reader__item_at(reader, reader->last);
	__u64 differs = 0;

	if (!item->width)
		return 0;
	if (item->width != key->width || item->number * item->width != key->size)
		return ORDER_UNEQUAL;
	for (__u32 i = 0; i < MAX_KEY_WORDS && i * 8 < key->size; i++)
		differs |= (((const __u64 *)item->bytes)[i] ^ key->words[i])
			   << (64 - 8 * MIN(key->size - i * 8, 8)) % 64;
	return differs ? ORDER_UNEQUAL : ORDER_EQUAL;
}

/* An enum ordering, or 0 if that is left to user space. */
__noinline int paths__compare(struct object_reader *reader, const struct planned_test *test,
			      const struct value_item *item)
{
	__s64 real;

	if (!config.objects || !reader || !test || !item || item->kind > ITEM_CLASS ||
	    test->kind == TEST_LEFT)
		return 0;
	if (test->kind == TEST_NONE)
		return item->kind == ITEM_NONE ? ORDER_EQUAL : ORDER_UNEQUAL;
	if (test->kind == TEST_BOOL)
		return item->kind == ITEM_BOOL && item->number == test->floor ? ORDER_EQUAL
									      : ORDER_UNEQUAL;
	if (item->kind >= ITEM_OBJECT)
		return 0;
	if (test->kind == TEST_TEXT)
		return item->kind == ITEM_TEXT ? compare_text(reader, &test->text) : ORDER_UNEQUAL;
	if (item->kind == ITEM_NONE || item->kind == ITEM_TEXT)
		return ORDER_UNEQUAL;
	if (item->kind == ITEM_BIG_INT)
		return 0;
	if (item->kind != ITEM_FLOAT)
		return test->has_fraction && item->number == test->floor
			       ? ORDER_LESS
			       : order_of(item->number, test->floor);
	real = logic__order_real(item->number);
	return real > REAL_INFINITY || real < -REAL_INFINITY ? 0 : order_of(real, test->real);
}

__noinline int paths__test(struct object_reader *reader, __u32 tests, const struct value_item *item)
{
	if (!config.objects || !reader || !item)
		return -EINVAL;
#pragma nounroll
	for (__u32 i = 0; i < MAX_COMPARISONS && tests >> i; i++)
		if (tests >> i & 1)
			logic__note(&reader->results, i, value_plan.tests[i].holds_for,
				    paths__compare(reader, &value_plan.tests[i], item));
	return 0;
}

struct judging {
	const struct object_reader *reader;
	struct truths stack;
};

static long take_step(__u32 index, struct judging *job)
{
	logic__step(&job->stack, &job->reader->results, value_plan.logic[index % MAX_LOGIC_STEPS]);
	return 0;
}

__noinline int paths__judge(const struct object_reader *reader)
{
	struct judging job = { reader };

	if (!config.objects || !reader)
		return 0;
	repeat(value_plan.logic_len, take_step, &job, stack);
	return (job.stack.holds & 1 ? JUDGED_TRUE : 0) | (job.stack.fails & 1 ? JUDGED_FALSE : 0);
}
