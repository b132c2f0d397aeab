/* SPDX-License-Identifier: MIT */
/* The records that are no events, but bring a part of a later one: a name, a stack or a label. */
#pragma once

#include "decode/stream.h"

int parts__decode(struct stream *stream, const struct record *record);
void parts__forget_thread(struct stream *stream, u32 tid);

/* Frees all that the stream holds. */
void parts__free(struct stream *stream);
