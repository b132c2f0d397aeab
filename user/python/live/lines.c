// SPDX-License-Identifier: MIT
#include "python/live/lines.h"

#define NO_LINE 0

/* In the table of 3.10. */
#define DELTA_NO_LINE (-128)

/* The forms of an entry from 3.11 on. The lower ones stay on the same line. */
enum {
	FORM_ONE_LINE = 10, /* and the next two: 0, 1 or 2 lines further */
	FORM_NO_COLUMNS = 13,
	FORM_LONG,
	FORM_NO_LINE,
};

#define ENTRY_START 0x80

static s32 signed_byte(u8 byte)
{
	return byte < 128 ? byte : byte - 256;
}

/* Up to 3.9: pairs of bytes that say how far on the next line begins, and which it is. */
static s64 find_in_starts(struct reader *table, bool is_signed, s64 line, s64 offset)
{
	while (reader__left(table) >= 2) {
		u8 delta;

		offset -= reader__u8(table);
		if (offset < 0)
			break;
		delta = reader__u8(table);
		line += is_signed ? signed_byte(delta) : delta;
	}
	return line;
}

/* 3.10: pairs of bytes that give the size of a run of instructions, and its line. */
static s64 find_in_ranges(struct reader *table, s64 line, s64 offset)
{
	while (reader__left(table) >= 2) {
		u8 size = reader__u8(table);
		s32 delta = signed_byte(reader__u8(table));

		if (delta != DELTA_NO_LINE)
			line += delta;
		offset -= size;
		if (offset < 0)
			return delta == DELTA_NO_LINE ? NO_LINE : line;
	}
	return NO_LINE;
}

/* Six bits a byte, lowest first; the number's lowest bit is its sign. */
static s64 read_delta(struct reader *table)
{
	s64 value = 0;

	for (unsigned int shift = 0; shift <= 30; shift += 6) {
		u8 byte = reader__u8(table);

		value |= (s64)(byte & 0x3f) << shift;
		if (!(byte & 0x40))
			return value & 1 ? -(value >> 1) : value >> 1;
	}
	table->failed = true;
	return 0;
}

/* From 3.11: entries of varying size, of which only the first byte has its top bit set. */
static s64 find_in_locations(struct reader *table, s64 line, s64 offset)
{
	while (reader__left(table)) {
		u8 head = reader__u8(table);
		u8 form = head >> 3 & 0xf;

		if (!(head & ENTRY_START))
			continue;
		if (form == FORM_NO_COLUMNS || form == FORM_LONG)
			line += read_delta(table);
		else if (form >= FORM_ONE_LINE && form < FORM_NO_COLUMNS)
			line += form - FORM_ONE_LINE;
		offset -= (s64)((head & 7) + 1) * 2;
		if (offset < 0)
			return form == FORM_NO_LINE ? NO_LINE : line;
	}
	return NO_LINE;
}

u32 lines__find(const struct py_version *version, struct reader table, u32 first_line, s64 offset)
{
	s64 line;

	if (offset < 0)
		line = first_line;
	else if (py_version__since(version, 11))
		line = find_in_locations(&table, first_line, offset);
	else if (py_version__since(version, 10))
		line = find_in_ranges(&table, first_line, offset);
	else
		line = find_in_starts(&table, py_version__since(version, 6), first_line, offset);
	return table.failed || line < 0 || line > INT32_MAX ? NO_LINE : line;
}
