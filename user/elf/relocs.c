// SPDX-License-Identifier: MIT
/*
 * Pointers in a file's data. Relocations are applied once, to our copy of it. Packed ones (RELR)
 * need no work: their addend is in place, and the bias is 0.
 */
#include "elf/file.h"

#define MAX_IMPORTS (1 << 18)
#define MAX_TABLES  4

static void store_pointer(struct elf_file *elf, u64 address, u64 value)
{
	const GElf_Phdr *segment = elf_file__segment_at(elf, address);
	struct reader slot;

	/* Code must stay as the kernel will find it in the file. */
	if (!segment || !(segment->p_flags & PF_W))
		return;
	slot = elf_file__read(elf, address, sizeof(value));
	if (reader__left(&slot) == sizeof(value))
		memcpy(elf->image + (slot.at - elf->image), &value, sizeof(value));
}

static void apply(struct elf_file *elf, u64 address, u64 info, u64 addend)
{
	Elf64_Sym symbol;

	if (ELF64_R_TYPE(info) == elf->isa->relative_relocation) {
		store_pointer(elf, address, addend);
	} else if (ELF64_R_SYM(info) &&
		   elf_file__symbol_entry(elf, elf->symbol_tables[0], ELF64_R_SYM(info), &symbol) &&
		   symbol.st_shndx != SHN_UNDEF) {
		store_pointer(elf, address, symbol.st_value + addend);
	} else if (ELF64_R_TYPE(info)) {
		store_pointer(elf, address, 0);
		if (elf->imports.len < MAX_IMPORTS)
			hashmap__slot(&elf->imports, address)->value = ELF64_R_SYM(info);
	}
}

static void apply_table(struct elf_file *elf, const GElf_Shdr *section)
{
	struct reader table = elf_file__bytes(elf, section->sh_offset, section->sh_size);

	while (reader__left(&table) >= sizeof(Elf64_Rela)) {
		u64 address = reader__u64(&table);
		u64 info = reader__u64(&table);

		apply(elf, address, info, reader__u64(&table));
	}
}

/* Tables that are not loaded are those of --emit-relocs, which the linker has applied. */
static void relocate(struct elf_file *elf)
{
	int tables = 0;

	if (elf->relocated)
		return;
	vec__for_each(&elf->sections, section)
		if (section->header.sh_type == SHT_RELA && section->header.sh_flags & SHF_ALLOC &&
		    tables++ < MAX_TABLES)
			apply_table(elf, &section->header);
	elf->relocated = true;
}

struct reader elf_file__read_relocated(struct elf_file *elf, u64 address, u64 size)
{
	relocate(elf);
	return elf_file__read(elf, address, size);
}

const char *elf_file__import_at(struct elf_file *elf, u64 slot)
{
	const struct hashmap_entry *import;
	Elf64_Sym symbol;

	relocate(elf);
	import = hashmap__find(&elf->imports, slot);
	if (!import || !elf_file__symbol_entry(elf, elf->symbol_tables[0], import->value, &symbol))
		return "";
	return elf_file__symbol_name(elf, elf->symbol_tables[0], &symbol);
}

u64 elf_file__pointer(struct elf_file *elf, u64 address)
{
	struct reader slot = elf_file__read_relocated(elf, address, sizeof(u64));

	return reader__u64(&slot);
}
