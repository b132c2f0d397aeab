// SPDX-License-Identifier: MIT
/*
 * Where a frame's result is as it leaves, up to 3.10. From 3.8 the compiler empties the frame's
 * stack before a return, so it is at the bottom of that. Before, it is followed from the site to
 * where the eval function hands it on.
 */
#include "elf/values.h"
#include "python/plan/planner.h"

#define MAX_STEPS 256

struct open_path {
	const struct insn *insn;
	struct origins origins;
};

static enum result_place place_of(struct operand origin)
{
	u64 words = (u64)origin.value / sizeof(u64);

	if (origin.kind == OPERAND_REGISTER && RESULT_IN_REGISTER + origin.reg < RESULT_SAVED)
		return RESULT_IN_REGISTER + origin.reg;
	if (origin.kind == OPERAND_FIELD && origin.reg == INSN_REG_STACK &&
	    words < NR_RESULT_PLACES - RESULT_SAVED)
		return RESULT_SAVED + words;
	return RESULT_UNKNOWN;
}

/* A path on which the result is replaced, as by an error's NULL, tells nothing. */
static enum result_place follow(struct planner *planner, u64 address)
{
	u64 check = elf_file__symbol_address(planner->elf, "_Py_CheckFunctionResult");
	struct open_path at = { listing__at(planner->code, address), origins__here() };
	scoped(vec__release) VEC(struct open_path) pending = {};
	enum result_place place = RESULT_UNKNOWN;
	int steps = 0;

	for (vec__push(&pending, at); pending.len && !place;) {
		for (at = pending.items[--pending.len]; at.insn && steps++ < MAX_STEPS;
		     at.insn = listing__onward(planner->code, at.insn)) {
			bool checks = check && at.insn->flow != FLOW_NEXT &&
				      listing__callee(planner->code, at.insn) == check;

			if (checks || at.insn->flow == FLOW_RETURN) {
				place = place_of(
					at.origins.of[checks ? planner->plan->isa->arguments[1]
							     : planner->plan->isa->result]);
				break;
			}
			origins__run(&at.origins, at.insn);
			vec__push(&pending,
				  (struct open_path){ listing__taken(planner->code, at.insn),
						      at.origins });
		}
	}
	return place;
}

void planner__find_results(struct planner *planner)
{
	vec__for_each(&planner->plan->sites, site) {
		if (site->meaning.role != ROLE_LEAVE)
			continue;
		if (py_version__since(&planner->plan->version, 8))
			site->meaning.result = RESULT_ON_STACK;
		else if (planner->plan->source == SOURCE_EVAL_LOOP)
			site->meaning.result = follow(planner, site->address);
	}
}
