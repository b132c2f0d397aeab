// SPDX-License-Identifier: MIT
/*
 * From 3.11 a call from Python to Python stays inside the eval function, so the probes go in the
 * handlers of the opcodes that begin and end a frame.
 *
 * A probe moves from the start of its handler to the first instruction that the kernel emulates,
 * which saves a trap. Compilers merge the tails of handlers, so every path to that instruction is
 * traced back: all must start at a handler of the same role, and agree on where the frame is.
 */
#include "base/error.h"
#include "elf/values.h"
#include "python/plan/planner.h"

#define MAX_PATH      192
#define MAX_STEPS     4096 /* on all paths to one site */
#define MAX_LOOKAHEAD 32

const struct frame_opcode frame_opcodes[] = {
	{ "RESUME_CHECK", ROLE_ENTER, RESULT_UNKNOWN },
	{ "RESUME_CHECK_JIT", ROLE_ENTER, RESULT_UNKNOWN },
	{ "RESUME_QUICK", ROLE_ENTER, RESULT_UNKNOWN },
	{ "RESUME", ROLE_ENTER, RESULT_UNKNOWN },
	{ "INSTRUMENTED_RESUME", ROLE_ENTER, RESULT_UNKNOWN },
	{ "RETURN_VALUE", ROLE_RETURN, RESULT_ON_STACK },
	{ "RETURN_CONST", ROLE_RETURN, RESULT_CONSTANT },
	{ "INSTRUMENTED_RETURN_VALUE", ROLE_RETURN, RESULT_ON_STACK },
	{ "INSTRUMENTED_RETURN_CONST", ROLE_RETURN, RESULT_CONSTANT },
	{ "YIELD_VALUE", ROLE_YIELD, RESULT_UNKNOWN },
	{ "INSTRUMENTED_YIELD_VALUE", ROLE_YIELD, RESULT_UNKNOWN },
	{},
};

/* What is known about the frame at some site of a path. */
struct knowledge {
	struct values values;
	u32 frame; /* the id of its value, or 0 */
	bool unlinked;
};

struct survey {
	struct planner *planner;
	enum site_role role;
	const struct insn *path[MAX_PATH]; /* from the site backwards */
	unsigned int steps;
	u32 holders; /* the registers that hold the frame on every path */
	bool seen_linked, seen_unlinked;
	bool too_early; /* on some path the frame has yet to note its instruction */
};

/* Stores the frame's parent as the current frame. In 3.11 and 3.12 that is on the C stack. */
static bool unlinks(const struct py_layout *layout, const struct knowledge *known,
		    const struct insn *insn)
{
	const struct value *stored;

	if (layout->cframe_frame == ABSENT)
		return insn__stores_field(insn, layout->tstate_frame) &&
		       known->values.in[insn->destination.reg].id != known->frame;
	if (!insn__stores_register(insn))
		return false;
	stored = &known->values.in[insn->source.reg];
	if (stored->base && stored->offset == layout->frame_previous)
		return !known->frame || stored->base == known->frame;
	/* A return to C drops the whole cframe. */
	return known->frame && insn__stores_field(insn, layout->tstate_frame) &&
	       known->values.in[insn->destination.reg].id != known->frame;
}

/* Every handler begins by noting its instruction in the frame, which gives the frame away. */
static void learn(const struct survey *survey, struct knowledge *known, const struct insn *insn)
{
	const struct py_layout *layout = &survey->planner->plan->layout;

	if (!known->frame && !known->unlinked && insn__stores_field(insn, layout->frame_instr))
		known->frame = known->values.in[insn->destination.reg].id;
	else if (survey->role != ROLE_ENTER && unlinks(layout, known, insn))
		known->unlinked = true;
	values__run(&known->values, insn);
}

static void judge_path(struct survey *survey, size_t length)
{
	struct knowledge known = { .values = values__unknown() }, at_site;
	const struct insn *insn = survey->path[0];

	while (--length)
		learn(survey, &known, survey->path[length]);
	at_site = known;
	for (int i = 0; !known.frame && insn && insn->flow != FLOW_CALL && i < MAX_LOOKAHEAD; i++) {
		learn(survey, &known, insn);
		insn = listing__onward(survey->planner->code, insn);
	}
	survey->holders &= values__holders(&at_site.values, known.frame);
	survey->too_early |= !at_site.frame;
	survey->seen_linked |= !at_site.unlinked;
	survey->seen_unlinked |= at_site.unlinked;
}

static bool has_role(const char *opcode, enum site_role role)
{
	for (const struct frame_opcode *each = frame_opcodes; opcode && each->name; each++)
		if (!strcmp(each->name, opcode))
			return each->role == role;
	return false;
}

/* False if the instruction can be reached other than from a handler of the survey's role. */
// NOLINTNEXTLINE(misc-no-recursion): MAX_PATH bounds it
static bool trace_back(struct survey *survey, const struct insn *insn, size_t length)
{
	const struct planner *planner = survey->planner;
	scoped(vec__release) insn_vec before = {};
	bool is_handler = false;

	if (length == MAX_PATH || ++survey->steps > MAX_STEPS)
		return false;
	survey->path[length++] = insn;
	for (int opcode = 0; opcode < NR_OPCODES; opcode++) {
		if (planner->handlers[opcode] != insn->address)
			continue;
		if (!has_role(opcode__name(&planner->plan->version, opcode), survey->role))
			return false;
		is_handler = true;
	}
	if (is_handler) {
		judge_path(survey, length);
		return true;
	}
	listing__predecessors(planner->code, insn, &before);
	vec__for_each(&before, predecessor)
		if (!trace_back(survey, *predecessor, length))
			return false;
	return before.len;
}

static bool find_meaning(struct planner *planner, const struct insn *site,
			 struct site_meaning *meaning)
{
	struct survey survey = { .planner = planner, .role = meaning->role, .holders = UINT32_MAX };

	if (!site || !trace_back(&survey, site, 0) || survey.seen_linked == survey.seen_unlinked)
		return false;
	meaning->reg = any_register(survey.holders);
	meaning->unlinked = survey.seen_unlinked;
	if (meaning->result == RESULT_CONSTANT && survey.too_early)
		meaning->result = RESULT_UNKNOWN;
	return true;
}

/* Does the handler run straight into a site that it can share, as RESUME into RESUME_QUICK? */
static bool leads_to_site(struct planner *planner, const struct insn *insn,
			  struct site_meaning meaning)
{
	for (int i = 0; insn && i < MAX_PATH; i++) {
		vec__for_each(&planner->plan->sites, site)
			if (site->address == insn->address && site->meaning.role == meaning.role &&
			    site->meaning.result == meaning.result)
				return true;
		insn = insn->flow == FLOW_BRANCH ? NULL : listing__onward(planner->code, insn);
	}
	return false;
}

static int add_handler_site(struct planner *planner, const struct frame_opcode *kind)
{
	const char *opcode = kind->name;
	const struct insn *handler = planner__handler(planner, opcode);
	const struct insn *moved = planner__next_emulated(planner, handler);
	struct site_meaning meaning = { kind->role, .result = kind->result };

	if (!handler)
		return fail(-ENOTSUP, "the handler of %s starts inside an instruction", opcode);
	if (leads_to_site(planner, handler, meaning))
		return 0;
	if (find_meaning(planner, moved, &meaning))
		return planner__add_site(planner, moved, meaning, opcode);
	if (find_meaning(planner, handler, &meaning))
		return planner__add_site(planner, handler, meaning, opcode);
	return fail(-ENOTSUP, "%s shares its handler with another opcode", opcode);
}

int planner__use_opcodes(struct planner *planner)
{
	const struct py_version *version = &planner->plan->version;
	int err;

	if (!py_version__since(version, 11))
		return fail(-ENOTSUP, "before 3.11 no opcode marks the start of a frame");
	err = planner__find_handlers(planner)
		      ?: listing__add(planner->code, planner->eval, LIST_FUNCTION);
	/* In a tail-calling build each handler is a function, as is each label that they share. */
	for (int opcode = 0; !err && opcode < NR_OPCODES; opcode++)
		err = listing__add(planner->code, planner->handlers[opcode], LIST_TAIL_CALLS);
	if (err)
		return err;
	listing__finish(planner->code);
	for (const struct frame_opcode *each = frame_opcodes; !err && each->name; each++)
		if (opcode__number(version, each->name) >= 0)
			err = add_handler_site(planner, each);
	return err ?: planner__add_exception_sites(planner);
}
