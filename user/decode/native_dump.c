// SPDX-License-Identifier: MIT
#include "decode/native_dump.h"

#include "base/alloc.h"
#include "decode/spaces.h"
#include "kernel/switch_sampler.h"
#include "native/demangle.h"
#include "native/merge.h"
#include "proc/proc.h"

#define MAX_STACK_COPY (1 << 20)
/* Long enough for the scheduler to give a waiting thread its turn. */
#define TURN_US 1000

struct native_dump {
	struct thread_visitor visitor;
	struct catalog *catalog;
	struct spaces spaces;

	/* Of the thread at hand. */
	struct switch_sampler sampler;
	bool has_registers, is_denied;
	struct registers registers;
	struct strbuf stack, kernel;
};

static bool sample_registers(struct native_dump *dump, u32 tid)
{
	if (!dump->sampler.ring && !dump->is_denied)
		dump->is_denied = switch_sampler__open(&dump->sampler, tid);
	if (dump->is_denied)
		return false;
	if (switch_sampler__read(&dump->sampler, &dump->registers))
		return true;
	usleep(TURN_US);
	return false;
}

/* A stack ends where nothing is mapped, or at the guard page of the next. */
static void copy_stack(struct native_dump *dump, struct remote *remote)
{
	u64 start = dump->registers.value[REGISTER_STACK];

	while (dump->stack.len < MAX_STACK_COPY) {
		u64 address = start + dump->stack.len;
		size_t size = ARCH_PAGE_SIZE - address % ARCH_PAGE_SIZE;

		if (!remote__read(remote, address, strbuf__reserve(&dump->stack, size), size))
			break;
		strbuf__truncate(&dump->stack, dump->stack.len + size);
	}
}

static bool visit(struct thread_visitor *visitor, struct remote *remote,
		  const struct thread_snapshot *thread)
{
	struct native_dump *dump = container_of(visitor, struct native_dump, visitor);

	strbuf__free(&dump->stack);
	strbuf__free(&dump->kernel);
	if (thread->is_blocked) {
		dump->registers =
			(struct registers){ { [REGISTER_STACK] = thread->call.stack_pointer,
					      [REGISTER_PC] = thread->call.pc } };
		dump->has_registers = thread->call.pc;
		proc__read_thread(remote->pid, thread->tid, "stack", &dump->kernel);
	} else {
		dump->has_registers = thread->state == 'R' && sample_registers(dump, thread->tid);
	}
	if (dump->has_registers)
		copy_stack(dump, remote);
	return dump->has_registers || dump->is_denied || thread->state != 'R';
}

static void unwind(const struct native_dump *dump, const struct space *space, bool is_asleep,
		   struct native_stack *native)
{
	struct memory_copy copy = { dump->registers.value[REGISTER_STACK], dump->stack.data,
				    dump->stack.len };
	struct snapshot snapshot = { dump->registers, { &copy, 1, 1 } };

	(is_asleep ? space__unwind_sleeper : space__unwind)(space, &snapshot, native);
}

/* A Python frame goes through the merging as one of no function, whose line is its index. */
static void merge(struct native_dump *dump, u32 pid, const struct thread_snapshot *thread,
		  frame_vec *merged)
{
	struct process_space *process = spaces__get(&dump->spaces, pid);
	scoped(native_stack__free) struct native_stack native = {};
	scoped(vec__release) VEC(struct python_run) runs = {};
	scoped(vec__release) frame_vec python = {};

	for (size_t i = 0; i < thread->stack.len; i++)
		vec__push(&python, (struct frame){ .line = i });
	for (size_t i = thread->stack.len; i--;)
		if (thread->stack.items[i].raw.is_entry)
			vec__push(&runs,
				  (struct python_run){ i, thread->stack.items[i].raw.anchor });
	unwind(dump, &process->space, thread->is_blocked, &native);
	merge__run(&(struct merge){ .python = { python.items, python.len },
				    .runs = runs.items,
				    .nr_runs = runs.len,
				    .native = &native,
				    .files = &process->files,
				    .catalog = dump->catalog },
		   merged);
}

/* Its lines are "[<0>] name+0x12/0x34", innermost first. Only root may read it. */
static void add_kernel_frames(struct native_dump *dump, source_frame_list *stack)
{
	for (char *label; (label = strrchr(strbuf__str(&dump->kernel), '+'));) {
		scoped(strbuf__free) struct strbuf name = {};

		*label = '\0';
		demangle__put(&name, (strrchr(dump->kernel.data, ' ') ?: label - 1) + 1);
		vec__push(stack, (struct source_frame){ .function = catalog__add_string(
								dump->catalog, strbuf__str(&name)),
							.file = "[kernel]",
							.kind = "kernel" });
	}
}

static void add_frames(struct native_dump *dump, u32 pid, struct thread_snapshot *thread)
{
	scoped(vec__release) frame_vec merged = {};
	source_frame_list stack = {};

	merge(dump, pid, thread, &merged);
	vec__for_each(&merged, frame) {
		const struct function *function = catalog__function(dump->catalog, frame->function);

		if (frame->function)
			vec__push(&stack, (struct source_frame){ .function = function->name,
								 .file = function->file,
								 .kind = "native" });
		else
			vec__push(&stack, thread->stack.items[frame->line]);
	}
	add_kernel_frames(dump, &stack);
	vec__free(&thread->stack);
	thread->stack = stack;
}

static void finish(struct thread_visitor *visitor, u32 pid, struct thread_snapshot *thread,
		   bool settled)
{
	struct native_dump *dump = container_of(visitor, struct native_dump, visitor);

	if (settled && dump->has_registers)
		add_frames(dump, pid, thread);
	else if (dump->is_denied)
		thread->no_native = "the thread is running, and perf events are not permitted";
	else if (!settled || thread->state == 'R')
		thread->no_native = "the thread did not hold still";
	switch_sampler__close(&dump->sampler);
	dump->has_registers = dump->is_denied = false;
}

struct thread_visitor *native_dump__new(void)
{
	struct native_dump *dump = xnew(struct native_dump);

	dump->visitor = (struct thread_visitor){ visit, finish };
	dump->catalog = catalog__new();
	spaces__init(&dump->spaces);
	return &dump->visitor;
}

void native_dump__free(struct thread_visitor *visitor)
{
	struct native_dump *dump = container_of(visitor, struct native_dump, visitor);

	strbuf__free(&dump->stack);
	strbuf__free(&dump->kernel);
	spaces__free(&dump->spaces);
	catalog__free(dump->catalog);
	free(dump);
}
