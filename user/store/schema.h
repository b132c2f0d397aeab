/* SPDX-License-Identifier: MIT */
/* The records of a payload. Those of events have the fields that model/event.c lists. */
#pragma once

/* Every record is its type, its size, and that many bytes. */
enum record_type {
	RECORD_THREAD, /* the pid and tid of the events that follow */
	RECORD_FUNCTION,
	RECORD_STACK,
	RECORD_FIRST_EVENT = 16, /* plus the event's kind */
};

/* Readers allocate by depth, so a file cannot be left to claim any. */
#define SCHEMA_MAX_DEPTH (1U << 20)
