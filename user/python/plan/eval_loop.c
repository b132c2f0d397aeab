// SPDX-License-Identifier: MIT
/*
 * Up to 3.10 every frame is one call of the eval function, which makes it the thread's current
 * frame on the way in and restores its parent on the way out. The probes go just after those two
 * stores, so a call that the recursion limit refuses is not seen. If the stores cannot be told
 * with certainty, the probes go on the function's entry and exits instead.
 */
#include "base/error.h"
#include "elf/values.h"
#include "python/plan/planner.h"

#define MAX_STEPS    2048
#define MAX_DISTANCE 32 /* instructions from the load of f_back to its store */

struct open_path {
	const struct insn *insn;
	struct values values;
};

static u8 frame_argument(const struct planner *planner)
{
	return planner->plan->isa->arguments[py_version__since(&planner->plan->version, 9)];
}

/*
 * Which registers still hold at `site` what `reg` held at `start`? False if other code joins in
 * between, since nothing is known about that.
 */
static bool carry(struct listing *code, const struct insn *start, const struct insn *site, u8 reg,
		  u32 *holders)
{
	struct values values = values__unknown();
	u32 id = values.in[reg].id;

	for (const struct insn *insn = start, *next; insn != site; insn = next) {
		next = listing__onward(code, insn);
		if (!next || listing__sole_predecessor(code, next) != insn)
			return false;
		values__run(&values, insn);
	}
	*holders = values__holders(&values, id);
	return true;
}

static int add_enter_site(struct planner *planner, const struct insn *store, u8 reg)
{
	struct site_meaning meaning = { ROLE_ENTER, reg, .unlinked = true };
	const struct insn *site = planner__next_emulated(planner, store);
	u32 holders;

	if (!site || !carry(planner->code, store, site, reg, &holders))
		return planner__add_site(planner, store, meaning, "frame linked");
	meaning = (struct site_meaning){ ROLE_ENTER, any_register(holders), .unlinked = false };
	return planner__add_site(planner, site, meaning, "frame linked");
}

/* Every path from the entry must reach `tstate->frame = f`, or leave, before it runs an opcode. */
static bool add_enter_sites(struct planner *planner)
{
	scoped(vec__release) VEC(struct open_path) pending = {};
	scoped(hashmap__drop) struct hashmap visited = {};
	struct open_path at = { listing__at(planner->code, planner->eval), values__unknown() };
	u32 frame = at.values.in[frame_argument(planner)].id;

	for (vec__push(&pending, at); pending.len;) {
		for (at = pending.items[--pending.len]; at.insn && first_visit(&visited, at.insn);
		     at.insn = listing__onward(planner->code, at.insn)) {
			u8 stored = insn__stored_at(at.insn, planner->plan->layout.tstate_frame);

			if (visited.len > MAX_STEPS || (at.insn->flow == FLOW_INDIRECT &&
							!listing__is_exit(planner->code, at.insn)))
				return false;
			if (stored != INSN_NO_REG && at.values.in[stored].id == frame) {
				if (add_enter_site(planner, at.insn, stored))
					return false;
				break;
			}
			values__run(&at.values, at.insn);
			vec__push(&pending,
				  (struct open_path){ listing__taken(planner->code, at.insn),
						      at.values });
		}
	}
	return planner->plan->sites.len;
}

/* If the instruction is `tstate->frame = f->f_back`, the one that loaded f_back. */
static const struct insn *find_parent_load(struct planner *planner, const struct insn *store)
{
	const struct py_layout *layout = &planner->plan->layout;
	const struct insn *insn = store;
	u8 stored = insn__stored_at(store, layout->tstate_frame);

	if (stored == INSN_NO_REG)
		return NULL;
	for (int i = 0; i < MAX_DISTANCE; i++) {
		insn = listing__sole_predecessor(planner->code, insn);
		if (!insn || insn->clobbers & 1U << stored)
			return insn && insn__loaded_from(insn, layout->frame_previous) == stored
				       ? insn
				       : NULL;
	}
	return NULL;
}

static int add_leave_site(struct planner *planner, const struct insn *load,
			  const struct insn *store)
{
	struct site_meaning meaning = { ROLE_LEAVE, load->source.reg, .unlinked = false };
	const struct insn *site = planner__next_emulated(planner, store);
	u32 holders = 0;

	/* _Py_CheckFunctionResult() may come next, called through the GOT. It frees no frame. */
	for (int i = 0; !site && store && i < MAX_DISTANCE; i++) {
		store = listing__onward(planner->code, store);
		site = planner__next_emulated(planner, store);
	}
	if (!site)
		return planner__add_site(planner, load, meaning, "frame unlinked");
	/* What may join here is a refused call, for which it is as true that no frame is above. */
	carry(planner->code, load, site, load->source.reg, &holders);
	meaning = (struct site_meaning){ ROLE_LEAVE, any_register(holders), .unlinked = true };
	return planner__add_site(planner, site, meaning, "frame unlinked");
}

/* Every path back from an exit must reach such a store, or the entry. */
static bool add_leave_sites(struct planner *planner)
{
	scoped(vec__release) insn_vec pending = {};
	scoped(hashmap__drop) struct hashmap visited = {};

	listing__for_each(planner->code, insn)
		if (listing__is_exit(planner->code, insn))
			vec__push(&pending, insn);
	while (pending.len) {
		const struct insn *insn = pending.items[--pending.len], *load;
		size_t len = pending.len;

		if (insn->address == planner->eval || !first_visit(&visited, insn))
			continue;
		load = find_parent_load(planner, insn);
		if (!load)
			listing__predecessors(planner->code, insn, &pending);
		if (load ? add_leave_site(planner, load, insn)
			 : pending.len == len || visited.len > MAX_STEPS)
			return false;
	}
	return visited.len;
}

/* A branch out may not be taken, and the frame may run on; but then it is the current one. */
static int add_exit_sites(struct planner *planner)
{
	const struct site_meaning leave = { ROLE_LEAVE, NO_REG, .unlinked = true };
	int err = 0;

	listing__for_each(planner->code, insn)
		if (!err && listing__is_exit(planner->code, insn))
			err = planner__add_site(planner, insn, leave, "eval exit");
	return err;
}

int planner__use_eval_loop(struct planner *planner)
{
	struct site_meaning enter = { ROLE_ENTER, frame_argument(planner), .unlinked = true };
	struct plan *plan = planner->plan;
	size_t nr_entries;
	int err;

	if (py_version__since(&plan->version, 11))
		return fail(
			-ENOTSUP,
			"from 3.11 calls between Python functions stay inside the eval function");
	err = listing__add(planner->code, planner->eval, LIST_FUNCTION);
	if (err)
		return err;
	listing__finish(planner->code);
	if (!add_enter_sites(planner)) {
		plan->sites.len = 0;
		return planner__add_entry_site(planner, planner->eval, enter, "eval entry")
			       ?: add_exit_sites(planner);
	}
	nr_entries = plan->sites.len;
	if (add_leave_sites(planner))
		return 0;
	plan->sites.len = nr_entries;
	return add_exit_sites(planner);
}
