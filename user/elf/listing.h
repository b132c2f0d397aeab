/* SPDX-License-Identifier: MIT */
/*
 * Every instruction of some functions and of their cold parts, with the direct ways from one to
 * another. Where an indirect jump leads is not known: such code has no predecessor.
 */
#pragma once

#include "elf/elf.h"

struct listing;

typedef VEC(const struct insn *) insn_vec;

/* The listing borrows the file. It is empty until listing__add() and listing__finish(). */
struct listing *listing__new(struct elf_file *elf);
void listing__free(struct listing *listing);
DEFINE_CLEANUP(struct listing *, listing__free)

enum listing_scope {
	LIST_FUNCTION,
	LIST_TAIL_CALLS, /* also the functions that it jumps to, and so on */
};

/* Decodes the function around an address. Fails with -ENOTSUP unless all of it can be. */
int listing__add(struct listing *listing, u64 address, enum listing_scope scope);
void listing__finish(struct listing *listing);

/* All three for one function; NULL if that fails. */
struct listing *listing__of_function(struct elf_file *elf, u64 address);

/* The instruction that starts at the address, or NULL. */
const struct insn *listing__at(const struct listing *listing, u64 address);

/* In the order of the code: the first after NULL, and NULL after the last. */
const struct insn *listing__step(const struct listing *listing, const struct insn *insn);

#define listing__for_each(listing, insn)                                   \
	for (const struct insn *insn = listing__step(listing, NULL); insn; \
	     insn = listing__step(listing, insn))

/* What runs next unless a branch is taken. NULL at an exit, or a call that never returns. */
const struct insn *listing__onward(struct listing *listing, const struct insn *insn);

/* Where a conditional branch leads if it is taken; NULL for other instructions. */
const struct insn *listing__taken(const struct listing *listing, const struct insn *insn);

/* Adds what can run just before the instruction. */
void listing__predecessors(struct listing *listing, const struct insn *insn, insn_vec *found);

/* The only such instruction, or NULL. */
const struct insn *listing__sole_predecessor(struct listing *listing, const struct insn *insn);

/* Is it a return, or a jump to a function that is not listed? One through a register is not. */
bool listing__is_exit(const struct listing *listing, const struct insn *insn);

/* The function in this file that a call leads to, also through the PLT or the GOT; or 0. */
u64 listing__callee(struct listing *listing, const struct insn *call);
