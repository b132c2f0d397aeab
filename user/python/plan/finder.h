/* SPDX-License-Identifier: MIT */
/* The steps of extra_sites__find(). */
#pragma once

#include "elf/listing.h"
#include "python/plan/plan.h"

struct finder {
	struct elf_file *elf;
	const struct plan *plan;
	extra_site_list *sites;
};

int finder__find_builtins(struct finder *finder);

static inline struct site_operand operand__in(u8 reg)
{
	return (struct site_operand){ .reg = reg };
}

static inline struct site_operand operand__constant(s32 number)
{
	return (struct site_operand){ NO_REG, .number = number };
}

/* Adding a site again changes nothing. */
int finder__add(struct finder *finder, const struct insn *insn, u8 role,
		struct site_operand operand);

/* The same, moved on to an emulated instruction if the operand and the stack pointer last. */
int finder__add_from(struct finder *finder, u64 address, u8 role, struct site_operand operand);
