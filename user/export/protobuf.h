/* SPDX-License-Identifier: MIT */
/* The little of the protobuf wire format that exports and pushes need. Fields go by number. */
#pragma once

#include "base/reader.h"
#include "base/strbuf.h"

/* Also for bool, enum and int64, whose negative values are sign-extended. */
void protobuf__uint(struct strbuf *out, u32 field, u64 value);
void protobuf__fixed64(struct strbuf *out, u32 field, u64 value);
void protobuf__string(struct strbuf *out, u32 field, const char *text);
void protobuf__bytes(struct strbuf *out, u32 field, const void *data, size_t size);

/* A nested message or a packed array. Hand what protobuf__open() returns to protobuf__close(). */
size_t protobuf__open(struct strbuf *out, u32 field);
void protobuf__close(struct strbuf *out, size_t start);

/*
 * Passes the fields up to the next of that number, and gives its number, or its bytes if it has a
 * size. False if there is none.
 */
bool protobuf__find(struct reader *message, u32 field, u64 *number, struct reader *bytes);
