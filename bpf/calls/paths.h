/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Follows the paths of -A, -R, --if and --group-by from a frame, and makes the tests of --if. */
#pragma once

#include "core/value.h"

extern struct value_plan value_plan;

#define ALL_READINGS ((1U << MAX_READINGS) - 1)

/* For the reader's frame. `readings` has a bit for each list of patterns that it matches. */
int paths__learn_code(struct thread *thread, struct object_reader *reader, __u32 readings);

/* Of the reader's frame. */
static __always_inline struct known_code *paths__code(struct object_reader *reader)
{
	__u64 slot = reader->code * 0x9e3779b97f4a7c15 >> 40;

	barrier_var(slot);
	return &reader->codes[slot % NR_KNOWN_CODES];
}

/* Begins a record of the reader's frame. `paths` has a bit for each, and perhaps ALL_ARGUMENTS. */
int paths__read(struct thread *thread, struct object_reader *reader, __u32 paths);

/* Adds the result of each test in `tests` to the reader's. */
int paths__test(struct object_reader *reader, __u32 tests, const struct value_item *item);

enum judgement {
	JUDGED_NOT_YET,
	JUDGED_TRUE,
	JUDGED_FALSE,
};

/* What the condition comes to, by the reader's results. */
int paths__judge(const struct object_reader *reader);
