/* SPDX-License-Identifier: MIT */
/* The little of the protobuf wire format that Perfetto and pprof need. Fields go by number. */
#pragma once

#include "base/strbuf.h"

/* Also for bool, enum and int64, whose negative values are sign-extended. */
void protobuf__uint(struct strbuf *out, u32 field, u64 value);
void protobuf__fixed64(struct strbuf *out, u32 field, u64 value);
void protobuf__string(struct strbuf *out, u32 field, const char *text);

/* A nested message or a packed array. Hand what protobuf__open() returns to protobuf__close(). */
size_t protobuf__open(struct strbuf *out, u32 field);
void protobuf__close(struct strbuf *out, size_t start);
