// SPDX-License-Identifier: MIT
/*
 * From 3.11 an exception passes through frames without running an opcode. Each frame that it
 * reaches adds a traceback entry, which shows that the frames above are gone. That leaves the last
 * frame before C code, for which the eval function returns NULL.
 */
#include "base/error.h"
#include "elf/values.h"
#include "python/planner.h"

#define MAX_EPILOGUE 64

struct unwinding {
	struct planner *planner;
	struct hashmap failing; /* what can run after an exception */
	struct hashmap
		normal; /* what runs on a plain return to C, and should not pay for a probe */
	struct hashmap visited;
};

static void reach(struct listing *code, const struct insn *start, bool past_calls,
		  struct hashmap *reached)
{
	scoped(vec__release) insn_vec pending = {};

	vec__push(&pending, start);
	while (pending.len) {
		const struct insn *insn = pending.items[--pending.len];

		while (insn && first_visit(reached, insn) &&
		       (past_calls || insn->flow != FLOW_CALL)) {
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

/* Is it certain to go on to `next`? The stack protector's branch is: its other way is fatal. */
static bool must_lead_to(struct listing *code, const struct insn *insn, const struct insn *next)
{
	const struct insn *other;

	if (insn->flow != FLOW_BRANCH)
		return insn->flow != FLOW_CALL;
	other = insn->target == next->address ? listing__onward(code, insn)
					      : listing__taken(code, insn);
	if (other && other->flow == FLOW_JUMP)
		other = listing__onward(code, other);
	return other && other->flow == FLOW_CALL && !listing__onward(code, other);
}

/* 3.11 has no shim between the frame and its caller: it is current until its cframe is dropped. */
static bool is_still_linked(struct planner *planner, const struct insn *insn)
{
	if (py_version__since(&planner->plan->version, 12))
		return false;
	for (int i = 0; insn && i < MAX_EPILOGUE; i++, insn = listing__onward(planner->code, insn))
		if (insn__stores_field(insn, planner->plan->layout.tstate_frame))
			return true;
	return false;
}

/* `last` runs only on the way to returning NULL. Looks just before it for a cheaper place. */
static int add_unwind_site(struct planner *planner, const struct insn *last)
{
	const struct insn *site = last;

	for (int i = 0; site && !site->emulated; i++) {
		const struct insn *before = listing__sole_predecessor(planner->code, site);

		site = before && i < MAX_EPILOGUE && must_lead_to(planner->code, before, site)
			       ? before
			       : NULL;
	}
	site = site ?: last;
	return planner__add_site(
		planner, site,
		(struct site_meaning){ ROLE_UNWIND, NO_REG, !is_still_linked(planner, site) },
		"exit_unwind");
}

/* Walks back from a return, through the code that plain returns share, to where failure joins. */
// NOLINTNEXTLINE(misc-no-recursion): MAX_EPILOGUE bounds it
static int cover(struct unwinding *unwinding, const struct insn *insn, int depth)
{
	struct listing *code = unwinding->planner->code;
	scoped(vec__release) insn_vec before = {};
	int err = 0;

	if (!is_in(&unwinding->failing, insn) || !first_visit(&unwinding->visited, insn))
		return 0;
	if (!is_in(&unwinding->normal, insn) || depth == MAX_EPILOGUE)
		return add_unwind_site(unwinding->planner, insn);
	listing__predecessors(code, insn, &before);
	vec__for_each(&before, predecessor)
		if (is_in(&unwinding->failing, *predecessor) &&
		    !must_lead_to(code, *predecessor, insn))
			return add_unwind_site(unwinding->planner, insn);
	for (size_t i = 0; !err && i < before.len; i++)
		err = cover(unwinding, before.items[i], depth + 1);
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
	listing__for_each(planner->code, insn) if (!err && insn->flow == FLOW_RETURN) err =
		cover(unwinding, insn, 0);
	if (!err && planner->plan->sites.len == nr_sites)
		return fail(-ENOTSUP,
			    "no way was found by which an exception leaves the interpreter");
	return err;
}

int planner__add_exception_sites(struct planner *planner)
{
	u64 traceback_here = elf_file__symbol_address(planner->elf, "PyTraceBack_Here");
	struct unwinding unwinding = { .planner = planner };
	int err;

	listing__for_each(planner->code,
			  insn) if (traceback_here && insn->flow == FLOW_CALL &&
				    listing__callee(planner->code, insn) == traceback_here)
		reach(planner->code, insn, true, &unwinding.failing);
	if (!unwinding.failing.len)
		return fail(-ENOTSUP,
			    "PyTraceBack_Here was inlined, so exceptions would go unseen");
	err = planner__add_entry_site(planner, traceback_here,
				      (struct site_meaning){ ROLE_RAISE, NO_REG, false },
				      "PyTraceBack_Here")
		      ?: add_unwind_sites(&unwinding);
	hashmap__free(&unwinding.failing);
	hashmap__free(&unwinding.normal);
	hashmap__free(&unwinding.visited);
	return err;
}
