// SPDX-License-Identifier: MIT
#include "arch/insn.h"

const struct isa *isa__of(u16 elf_machine)
{
	static const struct isa *const all[] = { &isa__x86_64, &isa__aarch64 };

	for (size_t i = 0; i < ARRAY_SIZE(all); i++)
		if (all[i]->elf_machine == elf_machine)
			return all[i];
	return NULL;
}
