/* SPDX-License-Identifier: MIT */
/* The functions of a file or of the kernel, by address. Zeroed, a table is empty. */
#pragma once

#include "base/vec.h"
#include "elf/elf.h"

struct symbol {
	u64 address;
	const char *name;
	u32 size; /* 0 if not known: then it reaches to the next */
	u32 rank; /* of several names for one address, the lowest wins */
};

struct symbols {
	VEC(struct symbol) all;
	char *names; /* only the kernel's; those of a file stay in its elf_file */
};

/* The file must outlive the table. */
void symbols__add_file(struct symbols *symbols, struct elf_file *elf);

/* From text in the form of /proc/kallsyms. Adds nothing where the kernel hides its addresses. */
void symbols__add_kernel(struct symbols *symbols, FILE *kallsyms);

/* The name of the function around an address, as the file spells it, or NULL. */
const char *symbols__find(const struct symbols *symbols, u64 address);

void symbols__free(struct symbols *symbols);
