/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What -A, -R, --if and --group-by ask the BPF programs to read. It is fixed before they run. */
#pragma once

#include "config.h"
#include "logic.h"

#define MAX_READINGS	PATTERN_LISTS
#define MAX_PATHS	16
#define MAX_PATH_STEPS	8 /* with the first, which names an argument or the result */
#define MAX_KEY_WORDS	8
#define MAX_LOGIC_STEPS 64

/* A bit for each path, and this one. */
#define ALL_ARGUMENTS (1U << MAX_PATHS)

/* The characters of a str as CPython keeps them, followed by zeroes. */
struct path_key {
	__u32 size; /* in bytes */
	__u32 width;
	union {
		__u64 words[MAX_KEY_WORDS];
		char bytes[MAX_KEY_WORDS * 8];
	};
};

enum step_kind {
	STEP_LOCAL,
	STEP_RESULT,
	STEP_ATTRIBUTE,
	STEP_STORED, /* .__dict__["key"]: an attribute, whatever the class has of that name */
	STEP_KEY,
	STEP_INDEX,
};

struct path_step {
	__u64 kind;
	__s64 index;
	struct path_key key;
};

enum path_wrap {
	WRAP_NONE,
	WRAP_LEN,
	WRAP_TYPE,
};

struct planned_path {
	struct path_step steps[MAX_PATH_STEPS];
	__u32 len;
	__u16 wrap;
	__u16 tests; /* a bit for each that is about it */
};

enum test_kind {
	TEST_LEFT, /* to user space */
	TEST_NONE,
	TEST_BOOL, /* by identity */
	TEST_NUMBER,
	TEST_TEXT,
};

/* A comparison with a literal. */
struct planned_test {
	__u8 kind;
	__u8 holds_for;
	bool has_fraction;
	__s64 floor;
	__s64 real; /* as logic__order_real() gives it */
	struct path_key text;
};

struct value_plan {
	struct planned_path paths[MAX_PATHS];

	/* The paths of each list of patterns. With a condition, the first list is that of -F. */
	__u32 at_entry[MAX_READINGS], at_return[MAX_READINGS];

	struct planned_test tests[MAX_COMPARISONS];
	__u32 duration_tests;
	__u32 logic_len; /* 0 unless the kernel is to judge calls */
	__s8 logic[MAX_LOGIC_STEPS];
};

/* Places to read values at. */
#define READERS_A_CPU 4

/* py_layout.build counts up to this. */
#define MAX_BUILDS 32
