/* SPDX-License-Identifier: MIT */
/*
 * An executable or shared library, which nobody vouches for. Its bytes are copied in as they are
 * needed, never mapped, so a file that shrinks meanwhile makes reads fail and raises no SIGBUS.
 *
 * Addresses are those of the file's own address space. Whatever is returned by pointer lives as
 * long as the elf_file. One thread at a time may use it.
 */
#pragma once

#include "arch/insn.h"

struct elf_file;

struct elf_range {
	u64 start, end;
};

static inline bool elf_range__has(struct elf_range range, u64 address)
{
	return address >= range.start && address < range.end;
}

/* `fd` stays the caller's, who may close it at once. Fails with -ENOEXEC for other files. */
int elf_file__open(int fd, struct elf_file **result);

/* Likewise, but the file may be for another processor than this one. */
int elf_file__open_any(int fd, struct elf_file **result);
void elf_file__free(struct elf_file *elf);
DEFINE_CLEANUP(struct elf_file *, elf_file__free)

const struct isa *elf_file__isa(const struct elf_file *elf);

/* The dynamic loader that the file asks for, or NULL. */
const char *elf_file__interp(struct elf_file *elf);

/* Both return false for what is not loaded from the file, such as .bss. */
bool elf_file__offset_of(const struct elf_file *elf, u64 address, u64 *offset);
bool elf_file__address_of(const struct elf_file *elf, u64 offset, u64 *address);

bool elf_file__is_code(const struct elf_file *elf, u64 address);

/*
 * What a process adds to the file's addresses, given one of its mappings of the file. Two segments
 * can share a page of the file; then the executable one is meant, or else the first.
 */
u64 elf_file__load_bias(const struct elf_file *elf, u64 mapping_start, u64 mapping_offset);

/* Up to `size` bytes: fewer where the segment ends, and none if the address is not in the file. */
struct reader elf_file__read(struct elf_file *elf, u64 address, u64 size);

/* The same, with pointers as the loader would leave them at a bias of 0. */
struct reader elf_file__read_relocated(struct elf_file *elf, u64 address, u64 size);

/* One such pointer. It is 0 if it cannot be read, or leads to another file. */
u64 elf_file__pointer(struct elf_file *elf, u64 address);

/* The name of the other file's symbol that a slot of the GOT leads to, or "". */
const char *elf_file__import_at(struct elf_file *elf, u64 slot);

/* Sections are known by their flags: BOLT renames the linker's, and adds more of each kind. */
enum section_kind {
	SECTION_OTHER,
	SECTION_CODE,
	SECTION_CONSTANTS,
	SECTION_VARIABLES, /* also constants that hold relocated pointers */
	SECTION_ZEROES,
	NR_SECTION_KINDS,
};

/* Steps through the addresses of the sections of one kind, from a cursor of 0. */
bool elf_file__next_section(const struct elf_file *elf, enum section_kind kind, size_t *cursor,
			    struct elf_range *range);

/* Only for where a format or a library goes by the name. Empty if there is no such section. */
struct elf_range elf_file__named_section(const struct elf_file *elf, const char *name);

/* What is mapped executable with the code at this address, but lies behind the end of its segment.
 */
struct elf_range elf_file__padding_after(const struct elf_file *elf, u64 address);

/* The first of the functions that are to run at exit, or 0. */
u64 elf_file__first_finalizer(struct elf_file *elf);

/* False if there is no code at the address, or none that can be decoded. */
bool elf_file__decode(struct elf_file *elf, u64 address, struct insn *insn);

/* The isa's scan_branches() over some of the file's code, or for one callee over all of it. */
void elf_file__scan_branches(struct elf_file *elf, struct elf_range code, struct elf_range targets,
			     address_vec *found);
void elf_file__scan_callers(struct elf_file *elf, u64 callee, address_vec *found);

struct elf_symbol {
	const char *name;
	u64 address, size;
	bool is_function;
	bool is_indirect; /* an IFUNC: the address is that of its resolver */
	bool is_global;
};

/*
 * Steps through the functions and objects that the file defines, from a cursor of 0: those of
 * .dynsym, then those of .symtab, so one may come twice.
 */
bool elf_file__next_symbol(struct elf_file *elf, size_t *cursor, struct elf_symbol *symbol);

/* Finds `name` or, failing that, what link-time optimisation renamed it to: name.lto_priv.0. */
bool elf_file__symbol(struct elf_file *elf, const char *name, struct elf_symbol *symbol);

/* The same for just the address; 0 if there is no such symbol. */
u64 elf_file__symbol_address(struct elf_file *elf, const char *name);

struct elf_function {
	struct elf_range range;
	bool is_fragment; /* it begins with a stack frame in place: the cold part of a function */
};

/* The function around an address, by .eh_frame or else by the symbols. */
bool elf_file__function_at(struct elf_file *elf, u64 address, struct elf_function *function);

struct elf_usdt {
	const char *provider, *name, *arguments;
	u64 address;
	u64 semaphore; /* an address, or 0 */
};

/* Steps through the USDT notes, from a cursor of 0. */
bool elf_file__next_usdt(struct elf_file *elf, size_t *cursor, struct elf_usdt *usdt);
