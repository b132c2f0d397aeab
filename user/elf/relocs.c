// SPDX-License-Identifier: MIT
/*
 * Pointers in a file's data. Relocations are applied once, to our copy of it. Packed ones (RELR)
 * need no work: their addend is in place, and the bias is 0.
 */
#include "elf/insn.h"
#include "elf/internal.h"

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

static void apply_table(struct elf_file *elf, const char *name)
{
	const GElf_Shdr *section = elf_file__find_section(elf, name);
	const GElf_Shdr *symbols = elf->symbol_tables[0];
	struct reader table;

	if (!section)
		return;
	table = elf_file__bytes(elf, section->sh_offset, section->sh_size);
	while (reader__left(&table) >= sizeof(Elf64_Rela)) {
		u64 address = reader__u64(&table);
		u64 info = reader__u64(&table);
		u64 addend = reader__u64(&table);
		Elf64_Sym symbol;

		if (ELF64_R_TYPE(info) == INSN_RELOC_RELATIVE)
			store_pointer(elf, address, addend);
		else if (symbols &&
			 elf_file__defined_symbol(elf, symbols, ELF64_R_SYM(info), &symbol) &&
			 ELF64_ST_TYPE(symbol.st_info) != STT_TLS)
			store_pointer(elf, address, symbol.st_value + addend);
		else if (ELF64_R_TYPE(info))
			store_pointer(elf, address, 0);
	}
}

struct reader elf_file__read_relocated(struct elf_file *elf, u64 address, u64 size)
{
	if (!elf->relocated) {
		apply_table(elf, ".rela.dyn");
		apply_table(elf, ".rela.plt");
		elf->relocated = true;
	}
	return elf_file__read(elf, address, size);
}

u64 elf_file__pointer(struct elf_file *elf, u64 address)
{
	struct reader slot = elf_file__read_relocated(elf, address, sizeof(u64));

	return reader__u64(&slot);
}
