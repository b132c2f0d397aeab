// SPDX-License-Identifier: MIT
/* Where functions begin and end. Unwind tables say so even in a stripped file. */
#include <dwarf.h>

#include "elf/file.h"

#define INDEX_HEADER_SIZE 12
#define INDEX_ENTRY_SIZE  8
#define FDE_PREFIX_SIZE	  64

static u64 read_relative(struct reader *reader, u64 base)
{
	return base + (s32)reader__u32(reader);
}

/* Searches .eh_frame_hdr for the last FDE that starts at or before the address; 0 if none. */
static u64 find_fde(struct elf_file *elf, u64 address, u64 *start)
{
	static const u8 usual_form[] = { 1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
					 DW_EH_PE_datarel | DW_EH_PE_sdata4 };
	const GElf_Phdr *index = elf_file__find_segment(elf, PT_GNU_EH_FRAME);
	struct reader header;
	const void *form;
	u64 fde = 0;

	if (!index)
		return 0;
	header = elf_file__read(elf, index->p_vaddr, INDEX_HEADER_SIZE);
	form = reader__bytes(&header, sizeof(usual_form));
	if (!form || memcmp(form, usual_form, sizeof(usual_form)) != 0)
		return 0;
	reader__bytes(&header, sizeof(u32)); /* where .eh_frame is */
	for (u64 low = 0, high = reader__u32(&header); low < high;) {
		u64 middle = (low + high) / 2;
		struct reader entry = elf_file__read(
			elf, index->p_vaddr + INDEX_HEADER_SIZE + middle * INDEX_ENTRY_SIZE,
			INDEX_ENTRY_SIZE);
		u64 entry_start = read_relative(&entry, index->p_vaddr);

		if (entry.failed || entry_start > address) {
			high = middle;
			continue;
		}
		*start = entry_start;
		fde = read_relative(&entry, index->p_vaddr);
		low = middle + 1;
	}
	return fde;
}

/* At a function's entry the CIE's rules hold, so its own begin by moving past some code. */
static bool begins_with_frame(u8 first_rule)
{
	return first_rule == DW_CFA_def_cfa || first_rule == DW_CFA_def_cfa_offset ||
	       first_rule == DW_CFA_def_cfa_expression || (first_rule & 0xc0) == DW_CFA_offset;
}

static bool function_by_fde(struct elf_file *elf, u64 address, struct elf_function *function)
{
	u64 start = 0, fde = find_fde(elf, address, &start);
	struct reader bytes = elf_file__read(elf, fde, FDE_PREFIX_SIZE);
	u32 length = reader__u32(&bytes);
	struct reader body = reader__slice(&bytes, MIN(length, reader__left(&bytes)));

	/* If the start matches the index, the CIE names the usual encoding and need not be read. */
	reader__bytes(&body, sizeof(u32)); /* where the CIE is */
	if (!fde || read_relative(&body, fde + 2 * sizeof(u32)) != start)
		return false;
	function->range = (struct elf_range){ start, start + reader__u32(&body) };
	reader__bytes(&body, reader__varint(&body)); /* augmentation */
	function->is_fragment = begins_with_frame(reader__u8(&body));
	return elf_range__has(function->range, address);
}

static int compare_starts(const void *a, const void *b)
{
	const struct elf_function *left = a, *right = b;

	return COMPARE(left->range.start, right->range.start);
}

static int compare_address(const void *key, const void *function)
{
	struct elf_range range = ((const struct elf_function *)function)->range;
	u64 address = *(const u64 *)key;

	return elf_range__has(range, address) ? 0 : COMPARE(address, range.start);
}

static void index_symbols(struct elf_file *elf)
{
	struct elf_symbol symbol;

	for (size_t cursor = 0; elf_file__next_symbol(elf, &cursor, &symbol);)
		if (symbol.is_function && symbol.size)
			vec__push(&elf->functions,
				  (struct elf_function){
					  { symbol.address, symbol.address + symbol.size },
					  strstr(symbol.name, ".cold") });
	vec__sort(&elf->functions, compare_starts);
	elf->indexed = true;
}

static bool function_by_symbol(struct elf_file *elf, u64 address, struct elf_function *function)
{
	const struct elf_function *found;

	if (!elf->indexed)
		index_symbols(elf);
	if (!elf->functions.len)
		return false;
	found = bsearch(&address, elf->functions.items, elf->functions.len, sizeof(*found),
			compare_address);
	if (found)
		*function = *found;
	return found;
}

bool elf_file__function_at(struct elf_file *elf, u64 address, struct elf_function *function)
{
	return function_by_fde(elf, address, function) ||
	       function_by_symbol(elf, address, function);
}
