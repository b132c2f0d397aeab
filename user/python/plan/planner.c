// SPDX-License-Identifier: MIT
#include "python/plan/planner.h"

#include <inttypes.h>

#include "base/error.h"
#include "elf/sites.h"

#define MAX_SITES    128
#define MAX_STRAIGHT 96 /* instructions between a fact and its site */

u64 planner__find_eval(struct elf_file *elf)
{
	return elf_file__symbol_address(elf, "_PyEval_EvalFrameDefault")
		       ?: elf_file__symbol_address(elf, "PyEval_EvalFrameEx");
}

int planner__add_site(struct planner *planner, const struct insn *insn, struct site_meaning meaning,
		      const char *label)
{
	struct probe_site site = { meaning, insn->address, .emulated = insn->emulated,
				   .label = label };

	vec__for_each(&planner->plan->sites, other) {
		if (other->address != site.address)
			continue;
		if (other->meaning.role != meaning.role ||
		    other->meaning.unlinked != meaning.unlinked)
			return fail(-ENOTSUP, "%s and %s share their code", other->label, label);
		if (other->meaning.reg != meaning.reg)
			other->meaning.reg = NO_REG;
		if (other->meaning.result != meaning.result)
			other->meaning.result = RESULT_UNKNOWN;
		return 0;
	}
	if (!insn->probeable || !elf_file__offset_of(planner->elf, site.address, &site.offset))
		return fail(-ENOTSUP, "the kernel cannot probe %s at %#" PRIx64, label,
			    site.address);
	if (planner->plan->sites.len == MAX_SITES)
		return fail(-ENOTSUP, "it would take over %d probes", MAX_SITES);
	vec__push(&planner->plan->sites, site);
	return 0;
}

int planner__add_entry_site(struct planner *planner, u64 function, struct site_meaning meaning,
			    const char *label)
{
	struct insn insn;
	int err = elf_file__entry_insn(planner->elf, function,
				       meaning.reg == NO_REG ? 0 : 1U << meaning.reg, &insn);

	return err ? fail_within(err, "%s", label)
		   : planner__add_site(planner, &insn, meaning, label);
}

const struct insn *planner__next_emulated(struct planner *planner, const struct insn *insn)
{
	for (int i = 0; insn && i < MAX_STRAIGHT; i++) {
		if (insn->emulated)
			return insn;
		/* What a call through a pointer does could make the fact stale. */
		if (insn->flow != FLOW_NEXT)
			return NULL;
		insn = listing__onward(planner->code, insn);
	}
	return NULL;
}
