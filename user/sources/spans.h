/* SPDX-License-Identifier: MIT */
/* The events of the interpreter: exceptions, and the collections and imports that two records make.
 */
#pragma once

#include "capture/stream.h"

int spans__decode_begin(struct stream *stream, const struct record *record, size_t size);
int spans__decode_end(struct stream *stream, const struct record *record, size_t size);
int spans__decode_exception(struct stream *stream, const struct record *record, size_t size);

void spans__forget_thread(struct stream *stream, u32 tid);
void spans__free(struct stream *stream);
