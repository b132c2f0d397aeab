/* SPDX-License-Identifier: MIT */
/*
 * Which fields of each kind of event a recording holds, and in what order. Files depend on this
 * table: a new field goes at the end of its row, and none is ever moved or removed.
 */
#pragma once

#include "model/event.h"

/* Every record is its type, its size, and that many bytes. */
enum record_type {
	RECORD_THREAD, /* the pid and tid of the events that follow */
	RECORD_FUNCTION,
	RECORD_STACK,
	RECORD_FIRST_EVENT = 16, /* plus the event's kind */
};

enum field_type {
	FIELD_NONE, /* ends a row */
	FIELD_BOOL,
	FIELD_U8,
	FIELD_U32,
	FIELD_U64,
	FIELD_S64,
	FIELD_DEPTH,
	FIELD_FUNCTION,
	FIELD_STACK,
	FIELD_TEXT, /* never NULL when read; only at the start of a row */
	FIELD_TEXT_OR_NULL,
	FIELD_WORDS,
};

struct field {
	u8 type;
	u8 offset; /* in struct event */
	/* For an enum: its number of values, and what a later version's additions are read as. */
	u8 limit, fallback;
};

#define SCHEMA_MAX_FIELDS 10

/* Readers allocate by depth, so a file cannot be left to claim any. */
#define SCHEMA_MAX_DEPTH (1U << 20)

/* Each event's stack comes before these. */
extern const struct field schema[NR_EVENT_KINDS][SCHEMA_MAX_FIELDS + 1];
