/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Each thread's cache of the calls that it has made, which saves a lookup in two hash maps. */
#pragma once

#include "core/maps.h"
#include "shadow_state.h"

static __always_inline struct recent_call *recent__slot(struct shadow *shadow, __u64 code,
							__u32 parent)
{
	__u64 hash = (code + parent) * 0x9e3779b97f4a7c15 >> 32;

	return &shadow->recent[hash % NR_RECENT_CALLS];
}

static __always_inline const struct recent_call *recent__find(struct shadow *shadow, __u64 code,
							      __u32 parent)
{
	const struct recent_call *recent = recent__slot(shadow, code, parent);
	__u32 as_of = shadow->thread.epoch + codes_freed;

	if (shadow->recent_as_of == as_of)
		return recent->code == code && recent->parent == parent ? recent : NULL;
	shadow->recent_as_of = as_of;
	for (int i = 0; i < NR_RECENT_CALLS; i++)
		shadow->recent[i].code = 0;
	return NULL;
}

static __always_inline void recent__add(struct shadow *shadow, __u64 address,
					const struct code *code, const struct shadow_frame *frame)
{
	__u32 parent = config.aggregate ? frame->key.parent : 0;
	struct recent_call *recent = recent__slot(shadow, address, parent);

	if (frame->node == NO_NODE || code->first_offset != (__s16)code->first_offset)
		return;
	recent->code = address;
	recent->parent = parent;
	recent->node = frame->node;
	recent->function = code->function;
	recent->first_offset = (__s16)code->first_offset;
	recent->generator = code->generator;
	recent->verdict = code->verdict;
}
