// SPDX-License-Identifier: MIT
#include <signal.h>
#include <ucontext.h>

#include "native/demangle.h"
#include "native/merge.h"
#include "proc/maps.h"
#include "scratch.h"

#define noinline __attribute__((noinline))

static struct snapshot snapshot;
static u8 stack_copy[1 << 16];
static const u8 *stack_top;

static int open_nothing(void *context, const char *path)
{
	return -ENOENT;
}

static const struct file_source no_files = { .open = open_nothing };

static noinline __attribute__((no_sanitize("address"))) void take_snapshot(void)
{
	u64 *registers = snapshot.registers.value;
	const volatile u8 *stack;
	ucontext_t context;

	getcontext(&context);
	registers[REGISTER_PC] = context.uc_mcontext.gregs[REG_RIP];
	registers[REGISTER_STACK] = context.uc_mcontext.gregs[REG_RSP];
	registers[REGISTER_FRAME] = context.uc_mcontext.gregs[REG_RBP];
	memcpy(&stack, &registers[REGISTER_STACK], sizeof(stack));
	for (size_t i = 0; i < sizeof(stack_copy) && stack + i < stack_top; i++)
		stack_copy[i] = stack[i];
	snapshot.memory.len = 0;
	vec__push(&snapshot.memory,
		  (struct memory_copy){ registers[REGISTER_STACK], stack_copy,
					MIN(sizeof(stack_copy), (size_t)(stack_top - stack)) });
}

static noinline void handler(int number)
{
	take_snapshot();
	asm volatile(""); /* no tail call */
}

static noinline void interrupted(void)
{
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = handler }, NULL);
	raise(SIGUSR1);
	asm volatile("");
}

static void map_self(struct space *space, struct hashmap *shared)
{
	scoped(maps__free) mapping_list maps = {};

	assert_int_equal(maps__read(getpid(), &maps), 0);
	vec__for_each(&maps, at)
		space__map(space, (struct region){ at->start, at->end, at->offset,
						   objfile__get(shared, mapping__open(getpid(), at),
								at->path) });
}

static char *merged_names(struct merge *merge)
{
	scoped(vec__release) frame_vec frames = {};
	struct strbuf names = {};

	merge->files = &no_files;
	merge__run(merge, &frames);
	vec__for_each(&frames, frame)
		strbuf__printf(&names, "%s;",
			       catalog__function(merge->catalog, frame->function)->name);
	return strbuf__detach(&names);
}

static char *unwind_names(const struct space *space, struct catalog *catalog)
{
	struct native_stack stack = {};
	char *names;

	space__unwind(space, &snapshot, &stack);
	names = merged_names(&(struct merge){ .native = &stack, .catalog = catalog });
	vec__free(&stack.frames);
	return names;
}

static void unwinds_through_a_signal_handler(void **state)
{
	cleanup(catalog__free) struct catalog *catalog = catalog__new();
	scoped(hashmap__drop) struct hashmap shared = {};
	struct space parent = {}, child = {};
	cleanup(free) char *whole = NULL, *cut = NULL;

	interrupted();
	map_self(&parent, &shared);
	space__copy(&child, &parent);
	space__free(&parent);

	whole = unwind_names(&child, catalog);
	assert_memory_equal(whole, "main;", strlen("main;"));
	assert_non_null(strstr(whole, ";unwinds_through_a_signal_handler;interrupted;"));
	assert_string_equal(strstr(whole, ";handler;"), ";handler;take_snapshot;");

	snapshot.memory.items[0].size = 0;
	cut = unwind_names(&child, catalog);
	assert_string_equal(cut, "<stack cut>;take_snapshot;");
	space__free(&child);
	assert_int_equal(shared.len, 0);
}

/*
 * `roles` has a letter for each native frame, innermost first, and frame N lies at address 16 N.
 * The Python frames are a, b and c, in the runs {c} and {a, b}.
 */
static void assert_merge(const char *roles, bool complete, u64 inner_anchor, u64 outer_anchor,
			 const char *expected)
{
	static const char letters[] = {
		[CODE_OTHER] = 'o',	  [CODE_LIBC] = 'l',	  [CODE_GLUE] = 'g',
		[CODE_INTERPRETER] = 'i', [CODE_EVAL_LOOP] = 'E', '\0'
	};
	cleanup(catalog__free) struct catalog *catalog = catalog__new();
	const struct python_run runs[] = { { 2, inner_anchor }, { 0, outer_anchor } };
	struct native_stack native = { .complete = complete };
	cleanup(free) char *names = NULL;
	struct frame python[3] = {};

	for (size_t i = 0; i < ARRAY_SIZE(python); i++)
		python[i].function = catalog__add_function(
			catalog, &(struct function){ .name = (char[]){ "abc"[i], '\0' } });
	for (size_t i = 0; roles[i]; i++)
		vec__push(&native.frames,
			  (struct native_frame){ .role = strchr(letters, roles[i]) - letters,
						 .stack_pointer = 16 * i });
	names = merged_names(&(struct merge){ .python = { python, ARRAY_SIZE(python) },
					      .runs = runs,
					      .nr_runs = ARRAY_SIZE(runs),
					      .native = &native,
					      .catalog = catalog });
	vec__free(&native.frames);
	assert_string_equal(names, expected);
}

#define C "<unknown code>;"

static void python_frames_take_the_place_of_the_eval_loop(void **state)
{
	assert_merge("ogiEioiEillo", true, 0, 0, "a;b;" C "c;" C);
	/* The innermost loop has no Python frame yet. */
	assert_merge("EoEoEilo", true, 0, 0, "a;b;" C "c;" C);
	/* Anchors need neither the whole stack nor a loop that can be recognised. */
	assert_merge("Eoioio", false, 40, 72, "<stack cut>;" C "a;b;" C "c;" C);
	assert_merge("oEo", false, 0, 0, "a;b;<stack cut>;" C "c;" C);
}

static void names_are_demangled(void **state)
{
	static const char *const cases[][2] = {
		{ "_ZN2io6Reader4readEPKci", "io::Reader::read" },
		{ "_ZN2io4loadIiEEvT_.cold", "io::load<int>" },
		{ "_ZN4core3fmt5write17h0123456789abcdefE.llvm.42", "core::fmt::write" },
		{ "_RNvCs1234_7mycrate5parse", "mycrate::parse" },
		{ "inflate.part.0.cold", "inflate" },
		{ "read@@GLIBC_2.2.5", "read" },
		{ "main.main", "main.main" },
		{ "_Z\xff", "_Z\\xff" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		scoped(strbuf__free) struct strbuf name = {};

		demangle__put(&name, cases[i][0]);
		assert_string_equal(name.data, cases[i][1]);
	}
}

static void kernel_frames_end_where_tracing_begins(void **state)
{
	static char text[] = "0000000000000300 t bpf_trace_run4\n"
			     "0000000000000100 t __alias\n"
			     "0000000000000100 T schedule\n"
			     "0000000000000180 D data\n"
			     "0000000000000200 t ext4_sync.cold\t[ext4]\n";
	cleanup(catalog__free) struct catalog *catalog = catalog__new();
	cleanup(fclose) FILE *kallsyms = fmemopen(text, strlen(text), "r");
	scoped(kernel_names__free) struct kernel_names names = { .loaded = true };
	scoped(vec__release) frame_vec frames = {};

	symbols__add_kernel(&names.symbols, kallsyms);
	kernel_names__append(&names, (u64[]){ 0x310, 0x200, 0x210 }, 3, catalog, &frames);
	assert_int_equal(frames.len, 2);
	assert_string_equal(catalog__function(catalog, frames.items[0].function)->name,
			    "ext4_sync");
	assert_string_equal(catalog__function(catalog, frames.items[1].function)->name, "schedule");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(unwinds_through_a_signal_handler),
		cmocka_unit_test(python_frames_take_the_place_of_the_eval_loop),
		cmocka_unit_test(names_are_demangled),
		cmocka_unit_test(kernel_frames_end_where_tracing_begins),
	};
	int failed;

	stack_top = (const u8 *)argv;
	failed = cmocka_run_group_tests(tests, NULL, NULL);
	vec__free(&snapshot.memory);
	return failed;
}
