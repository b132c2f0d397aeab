// SPDX-License-Identifier: MIT
#include <sys/mman.h>
#include <sys/sendfile.h>

#include "elf/sites.h"
#include "scratch.h"

/* Each label that must become a site is a symbol, which the tests look up. */
#define LABEL(name)    ".type " #name ", @object\n" #name ":\n"
#define FUNCTION(name) ".type " #name ", @function\n" #name ": .cfi_startproc\n"
#define END	       ".cfi_endproc\n"

/* clang-format off */
__asm__(".pushsection .text\n"
	FUNCTION(leaf) "endbr64; mov %rdi, %rax\n" LABEL(leaf_push) "push %rbx; pop %rbx; ret\n" END
	FUNCTION(spinner) "endbr64\n1: dec %eax; jne 1b; ret\n" END
	FUNCTION(branchy)
		"push %rbx; .cfi_def_cfa_offset 16; test %edi, %edi; js branchy_cold; je 1f; jc 2f\n"
		"add %rdx, %rax; jmp *%rax\n"
		"pop %rbx\n" LABEL(by_return) "ret\n"
		"1: pop %rbx\n" LABEL(by_jump) "jmp leaf\n"
		"2: pop %rbx\n" LABEL(by_pointer) "jmp *%rsi\n" END
	FUNCTION(branchy_cold) ".cfi_def_cfa_offset 16; pop %rbx\n" LABEL(by_cold) "ret\n" END
	FUNCTION(garbled) "je 1f; ret\n1: .byte 0x06, 0x07\n" END
	FUNCTION(renamed.lto_priv.0) "ret\n" END
	".popsection\n");
/* clang-format on */

static struct elf_file *self;
const char *const greeting = "hello";
const char bulk[1 << 18] = "too large to be read along with the headers";

static struct elf_file *open_elf(const char *path)
{
	cleanup(close) int fd = open(path, O_RDONLY);
	struct elf_file *elf = NULL;

	assert_int_equal(elf_file__open(fd, &elf), 0);
	return elf;
}

static u64 address_of(const char *name)
{
	u64 address = elf_file__symbol_address(self, name);

	assert_int_not_equal(address, 0);
	return address;
}

static u64 offset_of(const char *name)
{
	u64 offset = 0;

	assert_true(elf_file__offset_of(self, address_of(name), &offset));
	return offset;
}

static void symbols_are_found_by_their_source_name(void **state)
{
	assert_int_equal(address_of("renamed"), address_of("renamed.lto_priv.0"));
	assert_int_equal(elf_file__symbol_address(self, "rename"), 0);
	assert_int_equal(elf_file__symbol_address(self, "memfd_create"), 0);
}

static void pointers_are_relocated(void **state)
{
	struct reader text =
		elf_file__read(self, elf_file__pointer(self, address_of("greeting")), 16);

	assert_string_equal(reader__string(&text), greeting);
}

static void any_mapping_of_code_gives_the_bias(void **state)
{
	u64 page = -(u64)getpagesize(), here = (uintptr_t)open_elf;
	u64 bias = elf_file__load_bias(self, here & page, offset_of("open_elf") & page);

	assert_int_equal(address_of("open_elf") + bias, here);
}

static void an_entry_site_moves_to_a_push_but_not_into_a_loop(void **state)
{
	u64 offset;

	assert_int_equal(elf_file__entry_site(self, address_of("leaf"), &offset), 0);
	assert_int_equal(offset, offset_of("leaf_push"));
	assert_int_equal(elf_file__entry_site(self, address_of("spinner"), &offset), 0);
	assert_int_equal(offset, offset_of("spinner"));
}

static void exits_are_returns_and_tail_calls_but_no_switch(void **state)
{
	u64 expected[] = { offset_of("by_return"), offset_of("by_jump"), offset_of("by_pointer"),
			   offset_of("by_cold") };
	scoped(vec__release) address_vec exits = {};

	assert_int_equal(elf_file__exit_sites(self, address_of("branchy"), &exits), 0);
	assert_int_equal(exits.len, ARRAY_SIZE(expected));
	assert_memory_equal(exits.items, expected, sizeof(expected));
}

static void undecodable_code_has_no_exits(void **state)
{
	scoped(vec__release) address_vec exits = {};

	assert_int_equal(elf_file__exit_sites(self, address_of("garbled"), &exits), -ENOTSUP);
	assert_int_equal(exits.len, 0);
}

static void the_loader_is_probed_where_it_calls_the_debugger(void **state)
{
	cleanup(elf_file__free) struct elf_file *loader = open_elf(elf_file__interp(self));
	scoped(vec__release) address_vec sites = {};

	assert_int_equal(elf_file__loader_sites(self, &sites), -ENOENT);
	assert_int_equal(elf_file__loader_sites(loader, &sites), 0);
	assert_true(sites.len > 1);
	vec__for_each(&sites, offset) {
		struct insn insn;
		u64 address;

		assert_true(elf_file__address_of(loader, *offset, &address));
		assert_true(elf_file__decode(loader, address, &insn));
		assert_int_equal(insn.target, elf_file__symbol_address(loader, "_dl_debug_state"));
	}
}

static void a_file_that_shrinks_fails_to_read(void **state)
{
	cleanup(close) int original = open("/proc/self/exe", O_RDONLY);
	cleanup(close) int copy = memfd_create("copy", 0);
	cleanup(elf_file__free) struct elf_file *elf = NULL;

	assert_true(sendfile(copy, original, NULL, INT32_MAX) > 0);
	assert_int_equal(elf_file__open(copy, &elf), 0);
	assert_int_equal(ftruncate(copy, 0), 0);
	assert_true(elf_file__read(elf, address_of("bulk"), sizeof(bulk)).failed);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(symbols_are_found_by_their_source_name),
		cmocka_unit_test(pointers_are_relocated),
		cmocka_unit_test(any_mapping_of_code_gives_the_bias),
		cmocka_unit_test(an_entry_site_moves_to_a_push_but_not_into_a_loop),
		cmocka_unit_test(exits_are_returns_and_tail_calls_but_no_switch),
		cmocka_unit_test(undecodable_code_has_no_exits),
		cmocka_unit_test(the_loader_is_probed_where_it_calls_the_debugger),
		cmocka_unit_test(a_file_that_shrinks_fails_to_read),
	};
	cleanup(elf_file__free) struct elf_file *elf = open_elf("/proc/self/exe");

	self = elf;
	return cmocka_run_group_tests(tests, NULL, NULL);
}
