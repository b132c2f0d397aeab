// SPDX-License-Identifier: MIT
/* Symbols and USDT notes: the names that a file gives to addresses. */
#include "base/text.h"
#include "elf/file.h"

#define MAX_SYMBOLS    (1 << 21)
#define MAX_NOTES_SIZE (1 << 20)
#define NT_STAPSDT     3

bool elf_file__symbol_entry(struct elf_file *elf, const GElf_Shdr *table, u64 index,
			    Elf64_Sym *symbol)
{
	struct reader entry;

	if (!table || index >= table->sh_size / sizeof(*symbol))
		return false;
	entry = elf_file__bytes(elf, table->sh_offset + index * sizeof(*symbol), sizeof(*symbol));
	if (entry.failed)
		return false;
	memcpy(symbol, entry.at, sizeof(*symbol));
	return true;
}

const char *elf_file__symbol_name(struct elf_file *elf, const GElf_Shdr *table,
				  const Elf64_Sym *symbol)
{
	if (table->sh_link >= elf->sections.len)
		return "";
	return elf_file__string(elf, &elf->sections.items[table->sh_link].header, symbol->st_name);
}

static bool read_symbol(struct elf_file *elf, const GElf_Shdr *table, u64 index,
			struct elf_symbol *symbol)
{
	Elf64_Sym entry;
	int type;

	if (!elf_file__symbol_entry(elf, table, index, &entry) || entry.st_shndx == SHN_UNDEF ||
	    entry.st_shndx == SHN_ABS)
		return false;
	type = ELF64_ST_TYPE(entry.st_info);
	if (type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_OBJECT)
		return false;
	*symbol = (struct elf_symbol){
		.name = elf_file__symbol_name(elf, table, &entry),
		.address = entry.st_value,
		.size = entry.st_size,
		.is_function = type != STT_OBJECT,
		.is_indirect = type == STT_GNU_IFUNC,
		.is_global = ELF64_ST_BIND(entry.st_info) != STB_LOCAL,
	};
	return *symbol->name;
}

bool elf_file__next_symbol(struct elf_file *elf, size_t *cursor, struct elf_symbol *symbol)
{
	size_t first = 0;

	for (size_t i = 0; i < ARRAY_SIZE(elf->symbol_tables); i++) {
		const GElf_Shdr *table = elf->symbol_tables[i];
		size_t end;

		if (!table)
			continue;
		end = first + MIN(table->sh_size / sizeof(Elf64_Sym), MAX_SYMBOLS);
		while (*cursor < end)
			if (read_symbol(elf, table, (*cursor)++ - first, symbol))
				return true;
		first = end;
	}
	return false;
}

/* Clones such as .isra and .constprop are left out: they take other arguments. */
static bool is_lto_suffix(const char *suffix)
{
	return (text__starts_with(suffix, ".lto_priv.") || text__starts_with(suffix, ".llvm.")) &&
	       !strstr(suffix, ".cold");
}

bool elf_file__symbol(struct elf_file *elf, const char *name, struct elf_symbol *symbol)
{
	size_t length = strlen(name);
	struct elf_symbol candidate;
	bool found = false;

	for (size_t cursor = 0; elf_file__next_symbol(elf, &cursor, &candidate);) {
		if (strncmp(candidate.name, name, length) != 0)
			continue;
		if (!candidate.name[length]) {
			*symbol = candidate;
			return true;
		}
		if (!found && is_lto_suffix(candidate.name + length)) {
			*symbol = candidate;
			found = true;
		}
	}
	return found;
}

u64 elf_file__symbol_address(struct elf_file *elf, const char *name)
{
	struct elf_symbol symbol;

	return elf_file__symbol(elf, name, &symbol) ? symbol.address : 0;
}

static bool parse_usdt(struct elf_file *elf, struct reader note, struct elf_usdt *usdt)
{
	u64 base = elf_file__named_section(elf, ".stapsdt.base").start;
	u64 address = reader__u64(&note);
	u64 noted_base = reader__u64(&note);
	u64 semaphore = reader__u64(&note);
	/* Prelinking moves sections and leaves the notes as they were. */
	u64 moved = base && noted_base ? base - noted_base : 0;

	usdt->address = address + moved;
	usdt->semaphore = semaphore ? semaphore + moved : 0;
	usdt->provider = reader__string(&note);
	usdt->name = reader__string(&note);
	usdt->arguments = reader__string(&note);
	return !note.failed;
}

bool elf_file__next_usdt(struct elf_file *elf, size_t *cursor, struct elf_usdt *usdt)
{
	const GElf_Shdr *section = elf_file__find_section(elf, ".note.stapsdt");
	struct reader notes;

	if (!section || section->sh_size > MAX_NOTES_SIZE)
		return false;
	notes = elf_file__bytes(elf, section->sh_offset, section->sh_size);
	reader__bytes(&notes, *cursor);
	while (reader__left(&notes)) {
		u64 name_size = reader__u32(&notes);
		u64 body_size = reader__u32(&notes);
		u32 type = reader__u32(&notes);
		struct reader name = reader__slice(&notes, roundup(name_size, 4));
		struct reader body = reader__slice(&notes, roundup(body_size, 4));

		*cursor = section->sh_size - reader__left(&notes);
		if (type == NT_STAPSDT && !strcmp(reader__string(&name), "stapsdt") &&
		    parse_usdt(elf, body, usdt))
			return true;
	}
	return false;
}
