/* SPDX-License-Identifier: MIT */
/* The bytes and headers of an elf_file, on which the rest of this folder builds elf.h. */
#pragma once

#include <gelf.h>

#include "base/hashmap.h"
#include "base/vec.h"
#include "elf/elf.h"

struct elf_section {
	const char *name;
	GElf_Shdr header;
	enum section_kind kind;
};

struct elf_file {
	int fd;
	const struct isa *isa;
	u64 size;
	u8 *image;    /* address space for the whole file */
	bool *copied; /* which of its chunks have been read */
	VEC(GElf_Phdr) segments;
	VEC(struct elf_section) sections;
	const GElf_Shdr *symbol_tables[2]; /* .dynsym and .symtab, or NULL */

	/* These are filled in when first needed. */
	bool relocated, indexed;
	struct insn_decoder *decoder;
	struct hashmap imports;		    /* from a slot of the GOT to the index of its symbol */
	VEC(struct elf_function) functions; /* those with a symbol, by address */
};

/* Exactly these bytes of the file, or a reader that has failed. */
struct reader elf_file__bytes(struct elf_file *elf, u64 offset, u64 size);

/* The first of its type, or NULL. */
const GElf_Phdr *elf_file__find_segment(const struct elf_file *elf, u32 type);

/* The loaded segment that holds the address, or NULL. */
const GElf_Phdr *elf_file__segment_at(const struct elf_file *elf, u64 address);

const GElf_Shdr *elf_file__find_section(const struct elf_file *elf, const char *name);

/* The string at `index` of a string table, or "". */
const char *elf_file__string(struct elf_file *elf, const GElf_Shdr *table, u64 index);

/* False if there is no such table, or no such entry in it. */
bool elf_file__symbol_entry(struct elf_file *elf, const GElf_Shdr *table, u64 index,
			    Elf64_Sym *symbol);
const char *elf_file__symbol_name(struct elf_file *elf, const GElf_Shdr *table,
				  const Elf64_Sym *symbol);
