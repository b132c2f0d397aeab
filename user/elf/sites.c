// SPDX-License-Identifier: MIT
#include "elf/sites.h"

#include <inttypes.h>

#include "base/error.h"

#define MAX_FUNCTION_SIZE (1 << 20)
#define MAX_PARTS	  16
#define MAX_PROLOGUE	  8 /* instructions */
#define MAX_LOADER_SITES  64

/* A sweep through a function and the cold parts that it jumps to. */
struct exit_search {
	struct elf_file *elf;
	struct decoder *decoder;
	struct elf_range parts[MAX_PARTS];
	size_t nr_parts;
	bool has_frame;	  /* the stack pointer moves somewhere */
	bool stack_moved; /* it has since the last branch */
	address_vec *offsets;
};

static int add_site(struct elf_file *elf, const struct insn *insn, address_vec *offsets)
{
	u64 offset;

	if (!insn->probeable || !elf_file__offset_of(elf, insn->address, &offset))
		return fail(-ENOTSUP, "the kernel cannot probe the instruction at %#" PRIx64,
			    insn->address);
	vec__push(offsets, offset);
	return 0;
}

static int undecodable(u64 address)
{
	return fail(-ENOTSUP, "the instruction at %#" PRIx64 " cannot be decoded", address);
}

/* Does the function branch to anywhere in `targets`, as a loop would? */
static bool branches_into(struct elf_file *elf, struct elf_range targets)
{
	scoped(vec__release) address_vec found = {};
	struct elf_function function;

	if (!elf_file__function_at(elf, targets.start, &function))
		return true;
	insn__scan_branches(elf, function.range, targets, &found);
	return found.len;
}

/* Moves on from a function's first instruction to an emulated one, if all else stays the same. */
static void skip_to_emulated(struct elf_file *elf, struct decoder *decoder, struct insn *first)
{
	struct insn insn = *first;

	for (int i = 0; !insn.emulated; i++)
		if (i == MAX_PROLOGUE || insn.flow != FLOW_NEXT ||
		    insn.clobbers & (INSN_ARGUMENT_REGS | 1 << INSN_REG_STACK) ||
		    !decoder__decode(decoder, insn.next, &insn))
			return;
	if (insn.address != first->address &&
	    !branches_into(elf, (struct elf_range){ first->next, insn.address + 1 }))
		*first = insn;
}

int elf_file__entry_site(struct elf_file *elf, u64 address, u64 *offset)
{
	cleanup(decoder__free) struct decoder *decoder = decoder__new(elf);
	scoped(vec__release) address_vec site = {};
	struct insn insn;
	int err;

	if (!decoder__decode(decoder, address, &insn))
		return undecodable(address);
	skip_to_emulated(elf, decoder, &insn);
	err = add_site(elf, &insn, &site);
	if (!err)
		*offset = site.items[0];
	return err;
}

static bool is_inside(const struct exit_search *search, u64 address)
{
	for (size_t i = 0; i < search->nr_parts; i++)
		if (elf_range__has(search->parts[i], address))
			return true;
	return false;
}

static bool is_plt_entry(struct decoder *decoder, u64 address)
{
	struct insn insn;

	if (!decoder__decode(decoder, address, &insn) ||
	    (insn.operation == OP_NOTHING && !decoder__decode(decoder, insn.next, &insn)))
		return false;
	return insn.flow == FLOW_INDIRECT && insn.source.kind == OPERAND_GLOBAL;
}

/* A jump that leaves the parts known so far is a tail call, or leads to one more of them. */
static int follow_jump(struct exit_search *search, const struct insn *insn)
{
	struct elf_function other;
	bool is_call = is_plt_entry(search->decoder, insn->target);

	if (!is_call && !elf_file__function_at(search->elf, insn->target, &other))
		return fail(-ENOTSUP, "the jump at %#" PRIx64 " leads to no known function",
			    insn->address);
	if (insn->flow == FLOW_JUMP &&
	    (is_call || (!other.is_fragment && other.range.start == insn->target)))
		return add_site(search->elf, insn, search->offsets);
	/* A probe on a branch cannot tell whether it is taken, so look for the exits beyond it. */
	if (is_call || search->nr_parts == MAX_PARTS)
		return fail(-ENOTSUP,
			    "the branch at %#" PRIx64 " may or may not leave the function",
			    insn->address);
	search->parts[search->nr_parts++] = other.range;
	return 0;
}

/* A switch adds its table's base, or indexes it. A tail call comes after the frame is gone. */
static bool is_tail_call(const struct exit_search *search, const struct insn *jump,
			 const struct insn *previous)
{
	if (search->has_frame && search->stack_moved)
		return true;
	if (jump->source.kind == OPERAND_ELEMENT ||
	    (jump->source.kind == OPERAND_REGISTER && previous->operation == OP_ADD))
		return false;
	return !search->has_frame || jump->source.kind != OPERAND_REGISTER;
}

static int sweep(struct exit_search *search, struct elf_range part)
{
	struct insn insn = { .next = part.start };
	int err = 0;

	if (part.end - part.start > MAX_FUNCTION_SIZE)
		return fail(-ENOTSUP, "the function is larger than %d bytes", MAX_FUNCTION_SIZE);
	while (!err && insn.next < part.end) {
		struct insn previous = insn;

		if (!decoder__decode(search->decoder, previous.next, &insn))
			return undecodable(previous.next);
		if (insn.flow == FLOW_RETURN ||
		    (insn.flow == FLOW_INDIRECT && is_tail_call(search, &insn, &previous)))
			err = add_site(search->elf, &insn, search->offsets);
		else if ((insn.flow == FLOW_JUMP || insn.flow == FLOW_BRANCH) &&
			 !is_inside(search, insn.target))
			err = follow_jump(search, &insn);
		if (insn.flow != FLOW_NEXT)
			search->stack_moved = false;
		else if (insn.clobbers & 1 << INSN_REG_STACK)
			search->has_frame = search->stack_moved = true;
	}
	return err;
}

int elf_file__exit_sites(struct elf_file *elf, u64 address, address_vec *offsets)
{
	cleanup(decoder__free) struct decoder *decoder = decoder__new(elf);
	struct exit_search search = { .elf = elf, .decoder = decoder, .offsets = offsets };
	size_t len = offsets->len;
	struct elf_function function;
	int err = 0;

	if (!elf_file__function_at(elf, address, &function))
		return fail(-ENOTSUP, "the file does not say where the function ends");
	search.parts[search.nr_parts++] = (struct elf_range){ address, function.range.end };
	for (size_t i = 0; !err && i < search.nr_parts; i++)
		err = sweep(&search, search.parts[i]);
	if (err)
		offsets->len = len;
	return err;
}

static int add_entry_site(struct elf_file *elf, u64 address, address_vec *offsets)
{
	u64 offset;
	int err = elf_file__entry_site(elf, address, &offset);

	if (!err)
		vec__push(offsets, offset);
	return err;
}

int elf_file__fork_sites(struct elf_file *elf, address_vec *offsets)
{
	u64 address = elf_file__symbol_address(elf, "fork");

	if (!address)
		return fail(-ENOENT, "the file has no function named fork");
	return add_entry_site(elf, address, offsets);
}

/* Decodes from the start of the function up to the instruction that covers the address. */
static bool decode_up_to(struct elf_file *elf, struct decoder *decoder, u64 address,
			 struct insn *insn)
{
	struct elf_function function;

	if (!elf_file__function_at(elf, address, &function) ||
	    address - function.range.start > MAX_FUNCTION_SIZE)
		return false;
	for (insn->next = function.range.start; insn->next <= address;)
		if (!decoder__decode(decoder, insn->next, insn))
			return false;
	return true;
}

/* Adds every direct call of the function, unless there is doubt about one. */
static bool add_callers(struct elf_file *elf, u64 callee, address_vec *offsets)
{
	cleanup(decoder__free) struct decoder *decoder = decoder__new(elf);
	scoped(vec__release) address_vec candidates = {};
	size_t len = offsets->len;

	insn__scan_branches(elf, elf_file__section(elf, ".text"),
			    (struct elf_range){ callee, callee + 1 }, &candidates);
	if (candidates.len > MAX_LOADER_SITES)
		return false;
	vec__for_each(&candidates, address) {
		struct insn insn;

		if (!decode_up_to(elf, decoder, *address, &insn) ||
		    (insn.target == callee && add_site(elf, &insn, offsets))) {
			offsets->len = len;
			break;
		}
	}
	return offsets->len > len;
}

/* The callers come first: gdb keeps a breakpoint on the function, which is only a `ret`. */
int elf_file__loader_sites(struct elf_file *elf, address_vec *offsets)
{
	u64 address = elf_file__symbol_address(elf, "_dl_debug_state");

	if (!address)
		return fail(-ENOENT, "the file has no function named _dl_debug_state");
	return add_callers(elf, address, offsets) ? 0 : add_entry_site(elf, address, offsets);
}
