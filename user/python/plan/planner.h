/* SPDX-License-Identifier: MIT */
/* The steps of plan__make(). */
#pragma once

#include "base/hashmap.h"
#include "elf/listing.h"
#include "python/plan/layouts.h"

struct planner {
	struct elf_file *elf;
	struct plan *plan;
	struct listing *code; /* the interpreter's loop, once a source has added it */
	u64 eval;	      /* the function that runs a frame */
	u64 table;	      /* the dispatch table, which holds these: */
	u64 handlers[NR_OPCODES];
};

/* The function that runs a frame, or 0. */
u64 planner__find_eval(struct elf_file *elf);

/* The version, then the layout and the globals. */
int planner__identify(struct planner *planner);

/* Corrects those for a C library with larger mutexes. */
void planner__allow_for_mutexes(struct planner *planner);

/* The sources. One that fails says why, and what it has added is thrown away. */
int planner__use_usdt(struct planner *planner);
int planner__use_eval_loop(struct planner *planner);
int planner__use_opcodes(struct planner *planner);

/* The opcodes that begin and end a frame, in all versions. The list ends with an empty one. */
struct frame_opcode {
	const char *name;
	enum site_role role;
	enum result_place result;
};

extern const struct frame_opcode frame_opcodes[];

/* Says of each site of ROLE_LEAVE where its result is, after the sources. */
void planner__find_results(struct planner *planner);

/* Fills in the plan's `patch`, after the sources. */
void planner__plan_patch(struct planner *planner);

/* Fills in `handlers` from the dispatch table. */
int planner__find_handlers(struct planner *planner);

/* The first instruction of an opcode's handler, or NULL if the version has no such opcode. */
const struct insn *planner__handler(const struct planner *planner, const char *opcode);

/* The sites that tell of exceptions, which run no opcode as they enter or leave a frame. */
int planner__add_exception_sites(struct planner *planner);
int planner__add_raise_site(struct planner *planner); /* only the first of those */

/* Adding a site again changes nothing, but its address cannot take another role. */
int planner__add_site(struct planner *planner, const struct insn *insn, struct site_meaning meaning,
		      const char *label);
int planner__add_entry_site(struct planner *planner, u64 function, struct site_meaning meaning,
			    const char *label);

/* The first emulated instruction that must run after this one, or is this one; or NULL. */
const struct insn *planner__next_emulated(struct planner *planner, const struct insn *insn);

/* One of a set of registers, or NO_REG. */
static inline u8 any_register(u32 registers)
{
	return registers ? __builtin_ctz(registers) : NO_REG;
}

/* Adds the instruction to a set; false if it was there already. */
static inline bool first_visit(struct hashmap *visited, const struct insn *insn)
{
	return !hashmap__slot(visited, insn->address)->value++;
}
