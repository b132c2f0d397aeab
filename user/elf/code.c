// SPDX-License-Identifier: MIT
/* The instructions of a file. */
#include "elf/file.h"

const struct isa *elf_file__isa(const struct elf_file *elf)
{
	return elf->isa;
}

bool elf_file__decode(struct elf_file *elf, u64 address, struct insn *insn)
{
	u32 lookback = elf->isa->lookback;
	struct reader before = {};

	if (!elf_file__is_code(elf, address))
		return false;
	if (lookback)
		before = elf_file__read(elf, address - lookback, lookback);
	if (reader__left(&before) != lookback)
		before = (struct reader){};
	return elf->isa->decode(&elf->decoder, before, elf_file__read(elf, address, INSN_MAX_SIZE),
				address, insn);
}

void elf_file__scan_branches(struct elf_file *elf, struct elf_range code, struct elf_range targets,
			     address_vec *found)
{
	elf->isa->scan_branches(elf_file__read(elf, code.start, code.end - code.start), code.start,
				targets.start, targets.end, found);
}

void elf_file__scan_callers(struct elf_file *elf, u64 callee, address_vec *found)
{
	struct elf_range code;

	for (size_t cursor = 0; elf_file__next_section(elf, SECTION_CODE, &cursor, &code);)
		elf_file__scan_branches(elf, code, (struct elf_range){ callee, callee + 1 }, found);
}
