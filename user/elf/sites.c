// SPDX-License-Identifier: MIT
#include "elf/sites.h"

#include <inttypes.h>

#include "base/error.h"
#include "elf/listing.h"

#define MAX_DECODED_SIZE (32 << 10)
#define MAX_EPILOGUE	 8
#define MAX_PROLOGUE	 32 /* instructions */
#define MAX_CANDIDATES	 32

int elf_file__site_of(struct elf_file *elf, const struct insn *insn, u64 *offset)
{
	if (!insn->probeable || !elf_file__offset_of(elf, insn->address, offset))
		return fail(-ENOTSUP, "the kernel cannot probe the instruction at %#" PRIx64,
			    insn->address);
	return 0;
}

static int add_site(struct elf_file *elf, const struct insn *insn, address_vec *offsets)
{
	u64 offset;
	int err = elf_file__site_of(elf, insn, &offset);

	if (!err)
		vec__push(offsets, offset);
	return err;
}

/* Decodes from the start of the function up to the instruction that covers the address. */
static bool decode_up_to(struct elf_file *elf, u64 address, struct insn *insn)
{
	struct elf_function function;

	if (!elf_file__function_at(elf, address, &function) ||
	    address - function.range.start > MAX_DECODED_SIZE)
		return false;
	*insn = (struct insn){ .next = function.range.start };
	while (insn->next <= address)
		if (!elf_file__decode(elf, insn->next, insn))
			return false;
	return true;
}

/* Does the function branch to anywhere in `targets`, as a loop would? */
static bool branches_into(struct elf_file *elf, struct elf_range targets)
{
	scoped(vec__release) address_vec found = {};
	struct elf_function function;

	if (!elf_file__function_at(elf, targets.start, &function))
		return true;
	elf_file__scan_branches(elf, function.range, targets, &found);
	if (found.len > MAX_CANDIDATES)
		return true;
	vec__for_each(&found, address) {
		struct insn insn;

		if (!decode_up_to(elf, *address, &insn) || elf_range__has(targets, insn.target))
			return true;
	}
	return false;
}

/* Moves on from a function's first instruction to an emulated one, if the registers keep their
 * values. */
static void skip_to_emulated(struct elf_file *elf, u32 kept, struct insn *first)
{
	struct insn insn = *first;

	for (int i = 0; !insn.emulated; i++)
		if (i == MAX_PROLOGUE || insn.flow != FLOW_NEXT || insn.clobbers & kept ||
		    !elf_file__decode(elf, insn.next, &insn))
			return;
	if (insn.address != first->address &&
	    !branches_into(elf, (struct elf_range){ first->next, insn.address + 1 }))
		*first = insn;
}

int elf_file__entry_insn(struct elf_file *elf, u64 address, u32 kept, struct insn *insn)
{

	if (!elf_file__decode(elf, address, insn))
		return fail(-ENOTSUP, "there is no known instruction at %#" PRIx64, address);
	skip_to_emulated(elf, kept, insn);
	return 0;
}

int elf_file__entry_site(struct elf_file *elf, u64 address, u64 *offset)
{
	struct insn insn;

	return elf_file__entry_insn(elf, address,
				    elf_file__isa(elf)->all_arguments | 1U << INSN_REG_STACK, &insn)
		       ?: elf_file__site_of(elf, &insn, offset);
}

/* Does the stack pointer move in the straight run of code that ends at the instruction? */
static bool follows_epilogue(struct listing *listing, const struct insn *insn)
{
	for (int i = 0; i < MAX_EPILOGUE; i++) {
		insn = listing__sole_predecessor(listing, insn);
		if (!insn || insn->flow != FLOW_NEXT)
			return false;
		if (insn->clobbers & 1U << INSN_REG_STACK)
			return true;
	}
	return false;
}

/* A tail call comes after the frame is gone. A switch indexes its table, or adds the base. */
static bool is_indirect_tail_call(struct listing *listing, const struct insn *jump, bool has_frame)
{
	const struct insn *previous;

	if (jump->flow != FLOW_INDIRECT)
		return false;
	if (has_frame && follows_epilogue(listing, jump))
		return true;
	if (jump->source.kind != OPERAND_REGISTER)
		return jump->source.kind == OPERAND_FIELD;
	previous = listing__sole_predecessor(listing, jump);
	return !has_frame && (!previous || previous->operation != OP_ADD);
}

static int add_exits(struct elf_file *elf, struct listing *listing, address_vec *offsets)
{
	bool has_frame = false;
	int err;

	listing__for_each(listing, insn) {
		has_frame |= insn->flow == FLOW_NEXT && insn->clobbers & 1U << INSN_REG_STACK;
		if (!listing__is_exit(listing, insn) &&
		    !is_indirect_tail_call(listing, insn, has_frame))
			continue;
		if (insn->flow == FLOW_BRANCH)
			return fail(-ENOTSUP,
				    "the branch at %#" PRIx64 " may or may not leave the function",
				    insn->address);
		err = add_site(elf, insn, offsets);
		if (err)
			return err;
	}
	return 0;
}

int elf_file__exit_sites(struct elf_file *elf, u64 address, address_vec *offsets)
{
	cleanup(listing__free) struct listing *listing = listing__of_function(elf, address);
	size_t len = offsets->len;
	int err = listing ? add_exits(elf, listing, offsets) : -ENOTSUP;

	if (err)
		offsets->len = len;
	return err;
}

int elf_file__usdt_site(struct elf_file *elf, const struct elf_usdt *usdt, u64 *offset,
			u64 *semaphore)
{
	struct insn insn;

	if (!elf_file__decode(elf, usdt->address, &insn) || insn.operation != OP_PADDING)
		return fail(-ENOTSUP, "the note for %s points at no probe", usdt->name);
	/* The kernel writes to whatever we call a semaphore. */
	if (!elf_range__has(elf_file__named_section(elf, ".probes"), usdt->semaphore) ||
	    !elf_file__offset_of(elf, usdt->semaphore, semaphore))
		return fail(-ENOTSUP, "the note for %s points at no semaphore", usdt->name);
	return elf_file__site_of(elf, &insn, offset);
}

static int add_entry_site(struct elf_file *elf, u64 address, address_vec *offsets)
{
	struct insn insn;

	return elf_file__entry_insn(elf, address, 0, &insn) ?: add_site(elf, &insn, offsets);
}

/* Since glibc 2.34 and musl 1.2.2 the system call is in _Fork(). */
int elf_file__fork_sites(struct elf_file *elf, address_vec *offsets)
{
	u64 address =
		elf_file__symbol_address(elf, "_Fork") ?: elf_file__symbol_address(elf, "fork");
	struct elf_function function;
	struct insn insn = { .next = address };

	if (address && elf_file__function_at(elf, address, &function))
		while (insn.next < MIN(function.range.end, address + MAX_DECODED_SIZE) &&
		       elf_file__decode(elf, insn.next, &insn))
			if (insn.operation == OP_SYSTEM_CALL)
				return add_entry_site(elf, insn.next, offsets);
	return fail(-ENOENT, "the file has no function named fork that makes a system call");
}

/* Adds every direct call of the function, unless there is doubt about one. */
static bool add_callers(struct elf_file *elf, u64 callee, address_vec *offsets)
{
	scoped(vec__release) address_vec candidates = {};
	size_t len = offsets->len;

	elf_file__scan_callers(elf, callee, &candidates);
	if (candidates.len > MAX_CANDIDATES)
		return false;
	vec__for_each(&candidates, address) {
		struct insn insn;

		if (!decode_up_to(elf, *address, &insn) ||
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
