// SPDX-License-Identifier: MIT
#include "decode/native_stacks.h"

#include "base/alloc.h"
#include "native/merge.h"
#include "records/native_stack.h"

/* It lives only from a stack's first record to the event that claims it. */
struct cstack {
	bool has_registers, single_frames;
	struct snapshot snapshot;
	VEC(struct run_record) runs;
	VEC(u64) kernel;
	size_t skipped; /* innermost frames */
};

static u64 key_of(const struct record *record)
{
	return hashmap__pair(record->who.tid, record->stack);
}

static void drop_memory(struct snapshot *snapshot)
{
	vec__for_each(&snapshot->memory, copy)
		free((void *)copy->bytes);
	vec__free(&snapshot->memory);
}

static void cstack__free(struct cstack *cstack)
{
	if (!cstack)
		return;
	drop_memory(&cstack->snapshot);
	vec__free(&cstack->runs);
	vec__free(&cstack->kernel);
	free(cstack);
}

DEFINE_CLEANUP(struct cstack *, cstack__free)

static void begin(struct cstack *cstack, const struct registers_record *record)
{
	_Static_assert(NR_SAVED_REGISTERS >= ARCH_SAVED_WORDS, "the record must hold them all");
	drop_memory(&cstack->snapshot);
	cstack->snapshot.registers = registers__of(record->words);
	cstack->has_registers = true;
	cstack->single_frames = record->head.detail;
	cstack->runs.len = 0;
}

void native_stacks__decode(struct stream *stream, const struct record *record)
{
	struct cstack *cstack =
		hashmap__object(&stream->native_stacks, key_of(record), sizeof(*cstack));
	const struct kernel_stack_record *kernel = (const void *)record;
	const struct memory_record *memory = (const void *)record;

	switch (record->kind) {
	case RECORD_REGISTERS:
		begin(cstack, (const void *)record);
		break;
	case RECORD_MEMORY:
		vec__push(&cstack->snapshot.memory,
			  (struct memory_copy){ memory->address,
						xmemdup(memory->bytes, MEMORY_PIECE),
						MEMORY_PIECE });
		break;
	case RECORD_RUN:
		vec__push(&cstack->runs, *(const struct run_record *)record);
		break;
	default:
		cstack->kernel.len = 0;
		for (size_t i = 0; i < record->detail; i++)
			vec__push(&cstack->kernel, kernel->addresses[i]);
	}
}

static struct process_space *unwind(struct stream *stream, const struct record *record,
				    const struct cstack *cstack, struct native_stack *native)
{
	struct process_space *process;
	size_t skipped;

	spaces__advance(&stream->spaces, record->ts);
	process = spaces__get(&stream->spaces, record->who.pid);
	space__unwind(&process->space, &cstack->snapshot, native);
	skipped = MIN(cstack->skipped, native->frames.len - 1);
	native->frames.len -= skipped;
	memmove(native->frames.items, native->frames.items + skipped,
		native->frames.len * sizeof(*native->frames.items));
	return process;
}

bool native_stacks__rewind(struct stream *stream, const struct record *record,
			   const struct signal_site *site)
{
	struct cstack *cstack = hashmap__get(&stream->native_stacks, key_of(record));
	scoped(native_stack__free) struct native_stack native = {};

	if (!cstack || !cstack->has_registers)
		return false;
	unwind(stream, record, cstack, &native);
	vec__for_each(&native.frames, frame) {
		if (frame->pc == site->pc && frame->stack_pointer == site->stack_pointer) {
			cstack->skipped = frame - native.frames.items;
			return true;
		}
	}
	return false;
}

typedef VEC(struct python_run) run_vec;

static void find_runs(const struct cstack *cstack, struct stack python, function_ref cut_mark,
		      run_vec *runs)
{
	size_t known = python.len - (python.len && python.frames[0].function == cut_mark);

	for (size_t i = 1; cstack->single_frames && i <= known; i++)
		vec__push(runs, (struct python_run){ .first = python.len - i });
	vec__for_each(&cstack->runs, run)
		if (run->frames <= known)
			vec__push(runs,
				  (struct python_run){ python.len - run->frames, run->anchor });
}

static void merge_user_frames(struct stream *stream, const struct record *record,
			      const struct cstack *cstack, struct stack python, frame_vec *frames)
{
	scoped(native_stack__free) struct native_stack native = {};
	scoped(vec__release) run_vec runs = {};
	const struct process_space *process = unwind(stream, record, cstack, &native);

	find_runs(cstack, python, catalog__cut_mark(stream->catalog), &runs);
	merge__run(&(struct merge){ .python = python,
				    .runs = runs.items,
				    .nr_runs = runs.len,
				    .native = &native,
				    .precise = record->kind == RECORD_CRASH,
				    .files = &process->files,
				    .catalog = stream->catalog },
		   frames);
}

stack_ref native_stacks__merge(struct stream *stream, const struct record *record,
			       struct stack python)
{
	cleanup(cstack__free) struct cstack *cstack =
		hashmap__remove(&stream->native_stacks, key_of(record));
	scoped(vec__release) frame_vec frames = {};

	if (!cstack || !cstack->has_registers)
		return catalog__add_stack(stream->catalog, python.frames, python.len);
	merge_user_frames(stream, record, cstack, python, &frames);
	kernel_names__append(&stream->kernel_names, cstack->kernel.items, cstack->kernel.len,
			     stream->catalog, &frames);
	return catalog__add_stack(stream->catalog, frames.items, frames.len);
}

void native_stacks__forget_thread(struct stream *stream, u32 tid)
{
	for (u32 level = STACK_IN_TASK; level < NR_STACK_LEVELS; level++)
		cstack__free(hashmap__remove(&stream->native_stacks, hashmap__pair(tid, level)));
}

void native_stacks__free(struct stream *stream)
{
	hashmap__free_with(&stream->native_stacks, cstack__free);
	kernel_names__free(&stream->kernel_names);
	spaces__free(&stream->spaces);
}
