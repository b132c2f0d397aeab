/* SPDX-License-Identifier: MIT */
/* Puts together the stacks that are sent in pieces ahead of an event. */
#pragma once

#include "decode/stream.h"

void stacks__decode(struct stream *stream, const struct record *record);

/* The stack that the record names in its head; 0 if it names none. */
stack_ref stacks__take(struct stream *stream, const struct record *record);

void stacks__keep(struct stream *stream);
void stacks__forget_thread(struct stream *stream, u32 tid);
void stacks__free(struct stream *stream);
