// SPDX-License-Identifier: MIT
#include "elf/listing.h"

#include <inttypes.h>

#include "base/alloc.h"
#include "base/error.h"
#include "base/hashmap.h"

/* Several times what an interpreter's loop has. */
#define MAX_INSNS   250000
#define MAX_PARTS   1024
#define MAX_CALLEES 2048
#define MAX_PADDING 64

#define MAX_PLT_INSNS  5
#define MAX_FATAL_SIZE 512 /* of a function that only reports an error and aborts */

struct part {
	struct elf_range range;
	size_t first, count; /* its instructions */
};

struct jump {
	u64 target;
	const struct insn *from;
};

struct listing {
	struct elf_file *elf;
	VEC(struct part) parts;
	VEC(struct insn) insns;
	VEC(struct jump) jumps;
	struct hashmap returns; /* by callee: can it? */
};

struct listing *listing__new(struct elf_file *elf)
{
	struct listing *listing = xnew(struct listing);

	listing->elf = elf;
	return listing;
}

void listing__free(struct listing *listing)
{
	vec__free(&listing->parts);
	vec__free(&listing->insns);
	vec__free(&listing->jumps);
	hashmap__drop(&listing->returns);
	free(listing);
}

static const struct part *part_at(const struct listing *listing, u64 address)
{
	vec__for_each(&listing->parts, part)
		if (elf_range__has(part->range, address))
			return part;
	return NULL;
}

static bool is_jump(const struct insn *insn)
{
	return insn->flow == FLOW_JUMP || insn->flow == FLOW_BRANCH;
}

/* The GOT slot that a call or jump goes through, itself or by way of the PLT; or 0. */
static u64 slot_of(struct listing *listing, const struct insn *insn)
{
	u32 scratch = elf_file__isa(listing->elf)->plt_scratch;
	struct insn stub = { .next = insn->target };

	if (!insn->target)
		return insn->source.kind == OPERAND_GLOBAL ? insn->source.value : 0;
	for (int i = 0; i < MAX_PLT_INSNS && elf_file__decode(listing->elf, stub.next, &stub); i++)
		if (stub.operation != OP_LANDING && (!stub.clobbers || stub.clobbers & ~scratch))
			break;
	return stub.flow == FLOW_INDIRECT && stub.source.kind == OPERAND_GLOBAL ? stub.source.value
										: 0;
}

u64 listing__callee(struct listing *listing, const struct insn *call)
{
	u64 slot = slot_of(listing, call);

	return slot ? elf_file__pointer(listing->elf, slot) : call->target;
}

static int add_part(struct listing *listing, struct elf_range range)
{
	if (listing->parts.len == MAX_PARTS)
		return fail(-ENOTSUP, "the code comes in over %d parts", MAX_PARTS);
	vec__push(&listing->parts, (struct part){ .range = range });
	return 0;
}

static int unknown_bounds(u64 address)
{
	return fail(-ENOTSUP, "the file does not say where the function at %#" PRIx64 " ends",
		    address);
}

/* A jump that leaves the parts known so far is a tail call, or leads to one more of them. */
static int follow(struct listing *listing, const struct insn *jump, enum listing_scope scope)
{
	struct elf_function other;

	if (part_at(listing, jump->target) || slot_of(listing, jump))
		return 0;
	if (!elf_file__function_at(listing->elf, jump->target, &other))
		return unknown_bounds(jump->target);
	if (scope == LIST_FUNCTION && jump->flow == FLOW_JUMP && !other.is_fragment &&
	    other.range.start == jump->target)
		return 0;
	return add_part(listing, other.range);
}

static int decode_part(struct listing *listing, size_t index, enum listing_scope scope)
{
	struct elf_range range = listing->parts.items[index].range;
	struct insn insn = { .next = range.start };
	size_t first = listing->insns.len;
	int err = 0;

	while (!err && insn.next < range.end) {
		u64 address = insn.next;

		if (listing->insns.len == MAX_INSNS)
			return fail(-ENOTSUP, "the code has over %d instructions", MAX_INSNS);
		if (!elf_file__decode(listing->elf, address, &insn))
			return fail(-ENOTSUP, "the instruction at %#" PRIx64 " cannot be decoded",
				    address);
		vec__push(&listing->insns, insn);
		if (is_jump(&insn) && !elf_range__has(range, insn.target))
			err = follow(listing, &insn, scope);
	}
	listing->parts.items[index].first = first;
	listing->parts.items[index].count = listing->insns.len - first;
	return err;
}

int listing__add(struct listing *listing, u64 address, enum listing_scope scope)
{
	size_t next = listing->parts.len;
	struct elf_function function;
	int err;

	if (part_at(listing, address))
		return 0;
	if (!elf_file__function_at(listing->elf, address, &function))
		return unknown_bounds(address);
	for (err = add_part(listing, function.range); !err && next < listing->parts.len; next++)
		err = decode_part(listing, next, scope);
	return err;
}

static int compare_jumps(const void *a, const void *b)
{
	return COMPARE(((const struct jump *)a)->target, ((const struct jump *)b)->target);
}

void listing__finish(struct listing *listing)
{
	vec__for_each(&listing->insns, insn)
		if (is_jump(insn))
			vec__push(&listing->jumps, (struct jump){ insn->target, insn });
	vec__sort(&listing->jumps, compare_jumps);
}

static int compare_address(const void *address, const void *insn)
{
	return COMPARE(*(const u64 *)address, ((const struct insn *)insn)->address);
}

const struct insn *listing__at(const struct listing *listing, u64 address)
{
	const struct part *part = part_at(listing, address);

	if (!part || !part->count)
		return NULL;
	return bsearch(&address, listing->insns.items + part->first, part->count,
		       sizeof(struct insn), compare_address);
}

const struct insn *listing__step(const struct listing *listing, const struct insn *insn)
{
	size_t index = insn ? insn - listing->insns.items + 1 : 0;

	return index < listing->insns.len ? &listing->insns.items[index] : NULL;
}

static bool is_fatal_import(const char *name)
{
	static const char *const names[] = { "abort",	     "exit",	      "_exit",
					     "pthread_exit", "__assert_fail", "__stack_chk_fail" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!strcmp(name, names[i]))
			return true;
	return false;
}

/* Yes, unless it is small and has neither a return nor a jump out. */
static bool function_returns(struct listing *listing, u64 address)
{
	struct insn insn = { .next = address };
	struct elf_function function;

	if (!elf_file__function_at(listing->elf, address, &function) ||
	    function.range.end - address > MAX_FATAL_SIZE)
		return true;
	while (insn.next < function.range.end)
		if (!elf_file__decode(listing->elf, insn.next, &insn) || insn.flow == FLOW_RETURN ||
		    insn.flow == FLOW_INDIRECT ||
		    (is_jump(&insn) && !elf_range__has(function.range, insn.target)))
			return true;
	return false;
}

static bool call_returns(struct listing *listing, const struct insn *call)
{
	u64 key = call->target ?: slot_of(listing, call);
	struct hashmap_entry *known = hashmap__find(&listing->returns, key);
	bool returns;
	u64 callee;

	if (known)
		return known->value;
	if (!key || listing->returns.len == MAX_CALLEES)
		return true;
	callee = listing__callee(listing, call);
	returns = callee ? function_returns(listing, callee)
			 : !is_fatal_import(
				   elf_file__import_at(listing->elf, slot_of(listing, call)));
	hashmap__slot(&listing->returns, key)->value = returns;
	return returns;
}

static bool falls_through(struct listing *listing, const struct insn *insn)
{
	return insn->flow == FLOW_NEXT || insn->flow == FLOW_BRANCH ||
	       (insn->flow == FLOW_CALL && call_returns(listing, insn));
}

const struct insn *listing__onward(struct listing *listing, const struct insn *insn)
{
	const struct insn *next = listing__step(listing, insn);

	if (insn->flow == FLOW_JUMP)
		return listing__at(listing, insn->target);
	return next && next->address == insn->next && falls_through(listing, insn) ? next : NULL;
}

const struct insn *listing__taken(const struct listing *listing, const struct insn *insn)
{
	return insn->flow == FLOW_BRANCH ? listing__at(listing, insn->target) : NULL;
}

/* How many jumps lead to an address below this one. */
static size_t jumps_below(const struct listing *listing, u64 address)
{
	return vec__count_while(&listing->jumps, jump, jump->target < address);
}

static size_t jumps_to(const struct listing *listing, const struct insn *insn)
{
	return jumps_below(listing, insn->address + 1) - jumps_below(listing, insn->address);
}

/* The nops that align a block run only if something runs into them. */
static bool is_run_into(struct listing *listing, const struct insn *insn)
{
	for (int i = 0; insn > listing->insns.items && insn[-1].next == insn->address;
	     i++, insn--) {
		if (insn[-1].operation != OP_PADDING)
			return falls_through(listing, insn - 1);
		if (i == MAX_PADDING || jumps_to(listing, insn - 1))
			return true;
	}
	return false;
}

void listing__predecessors(struct listing *listing, const struct insn *insn, insn_vec *found)
{
	size_t first = jumps_below(listing, insn->address);

	if (is_run_into(listing, insn))
		vec__push(found, insn - 1);
	for (size_t i = jumps_to(listing, insn); i--;)
		vec__push(found, listing->jumps.items[first + i].from);
}

const struct insn *listing__sole_predecessor(struct listing *listing, const struct insn *insn)
{
	size_t nr_jumps = jumps_to(listing, insn);

	if (is_run_into(listing, insn))
		return nr_jumps ? NULL : insn - 1;
	return nr_jumps == 1 ? listing->jumps.items[jumps_below(listing, insn->address)].from
			     : NULL;
}

bool listing__is_exit(const struct listing *listing, const struct insn *insn)
{
	return insn->flow == FLOW_RETURN || (is_jump(insn) && !part_at(listing, insn->target)) ||
	       (insn->flow == FLOW_INDIRECT && insn->source.kind == OPERAND_GLOBAL);
}

struct listing *listing__of_function(struct elf_file *elf, u64 address)
{
	cleanup(listing__free) struct listing *listing = listing__new(elf);

	if (listing__add(listing, address, LIST_FUNCTION))
		return NULL;
	listing__finish(listing);
	return take(listing);
}
