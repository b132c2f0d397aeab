// SPDX-License-Identifier: MIT
/*
 * Pointers in a file's data. Relocations are applied once, to our copy of it. Packed ones (RELR)
 * need no work: their addend is in place, and the bias is 0.
 */
#include "elf/insn.h"
#include "elf/internal.h"

static const char *const tables[] = { ".rela.plt", ".rela.dyn" };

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

static struct reader read_table(struct elf_file *elf, const char *name)
{
	const GElf_Shdr *section = elf_file__find_section(elf, name);

	return section ? elf_file__bytes(elf, section->sh_offset, section->sh_size)
		       : (struct reader){};
}

static bool next_relocation(struct reader *table, Elf64_Rela *relocation)
{
	relocation->r_offset = reader__u64(table);
	relocation->r_info = reader__u64(table);
	relocation->r_addend = (s64)reader__u64(table);
	return !table->failed;
}

static bool symbol_of(struct elf_file *elf, const Elf64_Rela *relocation, Elf64_Sym *symbol)
{
	return elf_file__symbol_entry(elf, elf->symbol_tables[0], ELF64_R_SYM(relocation->r_info),
				      symbol);
}

static void apply(struct elf_file *elf, const Elf64_Rela *relocation)
{
	u64 type = ELF64_R_TYPE(relocation->r_info);
	Elf64_Sym symbol;

	if (type == INSN_RELOC_RELATIVE)
		store_pointer(elf, relocation->r_offset, relocation->r_addend);
	else if (symbol_of(elf, relocation, &symbol) && symbol.st_shndx != SHN_UNDEF)
		store_pointer(elf, relocation->r_offset, symbol.st_value + relocation->r_addend);
	else if (type)
		store_pointer(elf, relocation->r_offset, 0);
}

struct reader elf_file__read_relocated(struct elf_file *elf, u64 address, u64 size)
{
	Elf64_Rela relocation;

	for (size_t i = 0; !elf->relocated && i < ARRAY_SIZE(tables); i++)
		for (struct reader table = read_table(elf, tables[i]);
		     next_relocation(&table, &relocation);)
			apply(elf, &relocation);
	elf->relocated = true;
	return elf_file__read(elf, address, size);
}

const char *elf_file__import_at(struct elf_file *elf, u64 slot)
{
	Elf64_Rela relocation;
	Elf64_Sym symbol;

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
		for (struct reader table = read_table(elf, tables[i]);
		     next_relocation(&table, &relocation);)
			if (relocation.r_offset == slot && symbol_of(elf, &relocation, &symbol))
				return elf_file__symbol_name(elf, elf->symbol_tables[0], &symbol);
	return "";
}

u64 elf_file__pointer(struct elf_file *elf, u64 address)
{
	struct reader slot = elf_file__read_relocated(elf, address, sizeof(u64));

	return reader__u64(&slot);
}
