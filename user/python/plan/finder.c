// SPDX-License-Identifier: MIT
#include "python/plan/finder.h"

#include <inttypes.h>

#include "base/error.h"
#include "elf/sites.h"

#define MAX_SITES 1024
#define MAX_MOVE  16 /* instructions */

int finder__add(struct finder *finder, const struct insn *insn, u8 role,
		struct site_operand operand)
{
	struct extra_site site = { .role = role, .emulated = insn->emulated, .operand = operand };

	if (elf_file__site_of(finder->elf, insn, &site.offset))
		return -ENOTSUP;
	vec__for_each(finder->sites, other)
		if (other->offset == site.offset && other->role == role &&
		    other->operand.reg == operand.reg)
			return 0;
	if (finder->sites->len == MAX_SITES)
		return fail(-ENOTSUP, "it would take over %d probes", MAX_SITES);
	vec__push(finder->sites, site);
	return 0;
}

int finder__add_from(struct finder *finder, u64 address, u8 role, struct site_operand operand)
{
	u32 kept = 1U << INSN_REG_STACK | (operand.reg == NO_REG ? 0 : 1U << operand.reg);
	struct insn first, insn;

	if (!elf_file__decode(finder->elf, address, &first))
		return fail(-ENOTSUP, "there is no known instruction at %#" PRIx64, address);
	insn = first;
	for (int i = 0; !insn.emulated; i++)
		if (i == MAX_MOVE || insn.flow != FLOW_NEXT || insn.clobbers & kept ||
		    !elf_file__decode(finder->elf, insn.next, &insn))
			return finder__add(finder, &first, role, operand);
	return finder__add(finder, &insn, role, operand);
}
