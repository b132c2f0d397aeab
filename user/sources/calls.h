/* SPDX-License-Identifier: MIT */
/* Calls and returns. */
#pragma once

#include "capture/stream.h"

int calls__decode_call(struct stream *stream, const struct record *record, size_t size);
int calls__decode_return(struct stream *stream, const struct record *record, size_t size);

/* At the end: pushes the running calls that the kernel was still holding back. */
int calls__push_unemitted(struct stream *stream, u64 now);
