/* SPDX-License-Identifier: MIT */
/*
 * The one way to read untrusted bytes: ELF files, copies of target memory, recordings.
 *
 * A read past the end yields zeroes and sets `failed`, which stays set. So parse a whole record,
 * then check once. Numbers are little-endian.
 */
#pragma once

#include "base/base.h"

struct reader {
	const u8 *at, *end;
	bool failed;
};

static inline struct reader reader__of(const void *data, size_t size)
{
	return (struct reader){ .at = data, .end = size ? (const u8 *)data + size : data };
}

static inline size_t reader__left(const struct reader *reader)
{
	return reader->end - reader->at;
}

/* Passes `size` bytes and returns them, or NULL if fewer are left. */
static inline const void *reader__bytes(struct reader *reader, u64 size)
{
	const u8 *start = reader->at;

	if (size > reader__left(reader)) {
		reader->at = reader->end;
		reader->failed = true;
		return NULL;
	}
	if (size)
		reader->at += size;
	return start;
}

/* Passes `size` bytes and returns a reader of just those. */
static inline struct reader reader__slice(struct reader *reader, u64 size)
{
	const void *start = reader__bytes(reader, size);

	return reader->failed ? (struct reader){ .failed = true } : reader__of(start, size);
}

/* An unsigned number of 1 to 8 bytes. */
static inline u64 reader__uint(struct reader *reader, size_t size)
{
	const void *bytes = reader__bytes(reader, size);
	u64 value = 0;

	if (bytes)
		memcpy(&value, bytes, size);
	return value;
}

#define reader__u8(reader)  ((u8)reader__uint(reader, 1))
#define reader__u16(reader) ((u16)reader__uint(reader, 2))
#define reader__u32(reader) ((u32)reader__uint(reader, 4))
#define reader__u64(reader) reader__uint(reader, 8)

/* Unsigned LEB128. */
static inline u64 reader__varint(struct reader *reader)
{
	u64 value = 0;

	for (unsigned int shift = 0; shift < 64; shift += 7) {
		u8 byte = reader__u8(reader);

		value |= (u64)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return value;
	}
	reader->failed = true;
	return 0;
}

/* A NUL-terminated string, or "" if it has no end. */
static inline const char *reader__string(struct reader *reader)
{
	size_t left = reader__left(reader);
	const char *text =
		reader__bytes(reader, left ? strnlen((const char *)reader->at, left) + 1 : 1);

	return text ?: "";
}
