// SPDX-License-Identifier: MIT
/*
 * From 3.11 an exception passes through frames without running an opcode. Each frame that it
 * reaches adds a traceback entry, which shows that the frames above are gone. That leaves the last
 * frame before C code, for which the eval function returns NULL.
 */
#include "base/error.h"
#include "elf/values.h"
#include "python/plan/planner.h"

#define MAX_EPILOGUE 64

struct unwinding {
	struct planner *planner;
	struct hashmap failing; /* what can run after an exception */
	struct hashmap
		normal; /* what runs on a plain return to C, and should not pay for a probe */
	struct hashmap visited;
};

/* A tail-calling eval function calls the labels, whose own returns tell what happened. */
static bool stops_at(const struct listing *code, const struct insn *insn, bool past_calls)
{
	return insn->flow == FLOW_CALL && (!past_calls || listing__at(code, insn->target));
}

static void reach(struct listing *code, const struct insn *start, bool past_calls,
		  struct hashmap *reached)
{
	scoped(vec__release) insn_vec pending = {};

	vec__push(&pending, start);
	while (pending.len) {
		const struct insn *insn = pending.items[--pending.len];

		while (insn && first_visit(reached, insn) && !stops_at(code, insn, past_calls)) {
			if (insn->flow == FLOW_BRANCH)
				vec__push(&pending, listing__taken(code, insn));
			insn = listing__onward(code, insn);
		}
	}
}

static bool is_in(const struct hashmap *set, const struct insn *insn)
{
	return hashmap__find(set, insn->address);
}

/* Is it certain to go on to `next`? A branch is if its other way is fatal, as in an assertion. */
static bool must_lead_to(struct listing *code, const struct insn *insn, const struct insn *next)
{
	const struct insn *other;

	if (insn->flow != FLOW_BRANCH)
		return insn->flow != FLOW_CALL;
	other = insn->target == next->address ? listing__onward(code, insn)
					      : listing__taken(code, insn);
	for (int i = 0;
	     other && (other->flow == FLOW_NEXT || other->flow == FLOW_JUMP) && i < MAX_EPILOGUE;
	     i++)
		other = listing__onward(code, other);
	return other && other->flow == FLOW_CALL && !listing__onward(code, other);
}

/* `if (frame->is_entry)`: in 3.11 the one test of a byte on the way out. */
static bool tests_byte(struct listing *code, const struct insn *insn)
{
	for (int i = 0; insn && insn->operation != OP_COMPARE && i < MAX_EPILOGUE; i++)
		insn = listing__sole_predecessor(code, insn);
	return insn && insn->destination.kind == OPERAND_FIELD && insn->destination.size == 1;
}

/*
 * Can a site at `next` move back to `insn`? The branch that asks whether the caller is C code will
 * do, though it also runs when it is not: either way the frame is lost.
 */
static bool can_move_back(struct unwinding *unwinding, const struct insn *insn,
			  const struct insn *next)
{
	struct planner *planner = unwinding->planner;

	if (must_lead_to(planner->code, insn, next))
		return true;
	return insn->flow == FLOW_BRANCH && !is_in(&unwinding->normal, insn) &&
	       (py_version__since(&planner->plan->version, 12) || tests_byte(planner->code, insn));
}

/* Walks back from a return to the last emulated instruction on each path that only failure takes.
 */
// NOLINTNEXTLINE(misc-no-recursion): MAX_EPILOGUE bounds it
static int cover(struct unwinding *unwinding, const struct insn *insn, bool unlinked, int depth)
{
	struct planner *planner = unwinding->planner;
	struct site_meaning meaning = { ROLE_UNWIND, NO_REG, .unlinked = unlinked };
	scoped(vec__release) insn_vec before = {};
	bool here;
	int err = 0;

	if (!is_in(&unwinding->failing, insn) || !first_visit(&unwinding->visited, insn))
		return 0;
	/* Later versions pop the frame first. In 3.11 it is current until its cframe is dropped. */
	if (!py_version__since(&planner->plan->version, 12) &&
	    insn__stores_field(insn, planner->plan->layout.tstate_frame))
		meaning.unlinked = false;
	listing__predecessors(planner->code, insn, &before);
	here = (insn->emulated && !is_in(&unwinding->normal, insn)) || depth == MAX_EPILOGUE ||
	       !before.len;
	vec__for_each(&before, other)
		here |= is_in(&unwinding->failing, *other) &&
			!can_move_back(unwinding, *other, insn);
	if (here)
		return planner__add_site(planner, insn, meaning, "exit_unwind");
	for (size_t i = 0; !err && i < before.len; i++)
		err = cover(unwinding, before.items[i], meaning.unlinked, depth + 1);
	return err;
}

static int add_unwind_sites(struct unwinding *unwinding)
{
	struct planner *planner = unwinding->planner;
	const struct insn *exit = planner__handler(planner, "INTERPRETER_EXIT");
	size_t nr_sites = planner->plan->sites.len;
	int err = 0;

	reach(planner->code, planner__handler(planner, "RERAISE"), true, &unwinding->failing);
	reach(planner->code, exit ?: planner__handler(planner, "RETURN_VALUE"), false,
	      &unwinding->normal);
	reach(planner->code, exit ?: planner__handler(planner, "YIELD_VALUE"), false,
	      &unwinding->normal);
	listing__for_each(planner->code, insn)
		if (!err && insn->flow == FLOW_RETURN)
			err = cover(unwinding, insn, true, 0);
	if (!err && planner->plan->sites.len == nr_sites)
		return fail(-ENOTSUP,
			    "no way was found by which an exception leaves the interpreter");
	return err;
}

int planner__add_raise_site(struct planner *planner)
{
	const struct site_meaning meaning = { ROLE_RAISE, NO_REG, .unlinked = false };
	u64 function = elf_file__symbol_address(planner->elf, "PyTraceBack_Here");

	if (!function)
		return fail(-ENOTSUP, "the file has no symbol PyTraceBack_Here");
	return planner__add_entry_site(planner, function, meaning, "PyTraceBack_Here");
}

int planner__add_exception_sites(struct planner *planner)
{
	u64 traceback_here = elf_file__symbol_address(planner->elf, "PyTraceBack_Here");
	struct unwinding unwinding = { .planner = planner };
	int err;

	listing__for_each(planner->code, insn)
		if (traceback_here && insn->flow == FLOW_CALL &&
		    listing__callee(planner->code, insn) == traceback_here)
			reach(planner->code, insn, true, &unwinding.failing);
	if (!unwinding.failing.len)
		return fail(-ENOTSUP,
			    "PyTraceBack_Here was inlined, so exceptions would go unseen");
	err = planner__add_raise_site(planner) ?: add_unwind_sites(&unwinding);
	hashmap__drop(&unwinding.failing);
	hashmap__drop(&unwinding.normal);
	hashmap__drop(&unwinding.visited);
	return err;
}
