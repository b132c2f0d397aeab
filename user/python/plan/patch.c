// SPDX-License-Identifier: MIT
/* Finds what the stubs of --patch need of an interpreter's file. */
#include "base/alloc.h"
#include "base/error.h"
#include "elf/values.h"
#include "python/plan/planner.h"
#include "stub_area.h"

#define MAX_PROLOGUE 32

/* With fewer, a program might never pass one. */
#define MIN_BOOT_STUBS 2

#define NO_SHIMS 256

_Static_assert(STUB_ENTER == ROLE_ENTER && STUB_RETURN == ROLE_RETURN && STUB_YIELD == ROLE_YIELD,
	       "a stub's roles are a site's");
_Static_assert(STUB_GENERATOR_FLAGS == GENERATOR_FLAGS, "a stub's generators are a probe's");

/*
 * A handler begins by noting its instruction in the frame. Any dispatch may lead to any handler, so
 * where one of them finds those two, they are at the start of all.
 */
static void find_frame(struct planner *planner, const struct insn *insn)
{
	struct patch_plan *patch = &planner->plan->patch;
	struct origins origins = origins__here();

	for (int i = 0; insn && insn->flow == FLOW_NEXT && i < MAX_PROLOGUE; i++) {
		if (insn__stores_field(insn, planner->plan->layout.frame_instr)) {
			if (!patch->spec.frame.kind)
				patch->spec.frame = origins.of[insn->destination.reg];
			if (!patch->instruction.kind)
				patch->instruction = origins.of[insn->source.reg];
			return;
		}
		origins__run(&origins, insn);
		insn = listing__onward(planner->code, insn);
	}
}

/* 3.11 has no versions of code, but there a code's first calls run a RESUME of their own. */
static int add_stubs(struct planner *planner)
{
	const struct py_version *version = &planner->plan->version;
	struct patch_plan *patch = &planner->plan->patch;

	for (const struct frame_opcode *each = frame_opcodes; each->name; each++) {
		bool fresh = !py_version__since(version, 12) && !strcmp(each->name, "RESUME");
		int opcode = opcode__number(version, each->name);

		if (opcode < 0)
			continue;
		vec__push(&patch->spec.stubs,
			  (struct stub){
				  planner->handlers[opcode], opcode,
				  each->role | (fresh ? STUB_FRESH : 0) |
					  (each->result == RESULT_CONSTANT ? STUB_CONSTANT : 0) });
		patch->nr_boot += each->role == ROLE_ENTER;
		find_frame(planner, planner__handler(planner, each->name));
	}
	if (!patch->spec.frame.kind || patch->spec.stubs.len > stubs__max_count())
		return fail(-ENOTSUP,
			    "it is not clear where this build's handlers have their frame");
	return 0;
}

static const struct insn *decode(struct elf_file *elf, u64 address, struct insn *insn)
{
	return elf_file__decode(elf, address, insn) ? insn : NULL;
}

/* The compiler gives each file a finalizer, which first asks whether it has run already. */
static int find_gate(struct elf_file *elf, struct patch_plan *patch)
{
	struct insn insn = { .next = elf_file__first_finalizer(elf) }, onward, taken;

	for (int i = 0; i < MAX_PROLOGUE && insn.flow == FLOW_NEXT && decode(elf, insn.next, &insn);
	     i++) {
		if (insn.flow != FLOW_BRANCH || !insn.emulated ||
		    !stubs__can_pass(elf_file__read(elf, insn.address, INSN_MAX_SIZE),
				     decode(elf, insn.next, &onward),
				     decode(elf, insn.target, &taken)))
			continue;
		patch->spec.gate = insn.address;
		if (elf_file__offset_of(elf, insn.address, &patch->gate_offset))
			return 0;
	}
	return fail(-ENOTSUP, "this build has no place where stubs could reach the tracer");
}

static int find_padding(struct planner *planner)
{
	struct elf_range room = elf_file__padding_after(planner->elf, planner->eval);
	struct patch_plan *patch = &planner->plan->patch;

	patch->padding = roundup(room.start, sizeof(u64));
	for (; patch->nr_boot >= MIN_BOOT_STUBS; patch->nr_boot--)
		if (patch->padding + stubs__boot_offset(patch->nr_boot) <= room.end)
			return 0;
	return fail(-ENOTSUP, "this build has no room for stubs after its code");
}

static int check_build(const struct plan *plan)
{
	if (!ARCH_HAS_STUBS || plan->isa != &ARCH_ISA)
		return fail(-ENOTSUP, "there are no stubs for %s", plan->isa->name);
	if (!py_version__since(&plan->version, 11))
		return fail(-ENOTSUP, "before 3.11 no opcode marks the start of a frame");
	if (plan->version.free_threaded)
		return fail(-ENOTSUP,
			    "without a GIL there is no moment at which the stubs could go in");
	if (plan->source != SOURCE_OPCODES)
		return fail(-ENOTSUP, "this build's opcodes are not probed");
	return 0;
}

void planner__plan_patch(struct planner *planner)
{
	const struct py_layout *layout = &planner->plan->layout;
	struct patch_plan *patch = &planner->plan->patch;
	bool has_shims = layout->frame_owner != ABSENT;

	patch->table = planner->table;
	patch->spec = (struct stub_spec){
		.frame_code = layout->frame_code,
		.frame_previous = layout->frame_previous,
		.frame_instruction = layout->frame_instr,
		.frame_owner = has_shims ? layout->frame_owner : 0,
		.first_shim = has_shims ? layout->owner_first_shim : NO_SHIMS,
		.code_flags = layout->code_flags,
		.code_version = planner->plan->offsets.code_version,
	};
	if (check_build(planner->plan) || add_stubs(planner) || find_gate(planner->elf, patch) ||
	    find_padding(planner))
		patch->obstacle = xstrdup(error__message());
}
