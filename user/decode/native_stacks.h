/* SPDX-License-Identifier: MIT */
/* Gathers the registers and memory that are sent ahead of an event, and unwinds them. */
#pragma once

#include "decode/stream.h"
#include "records/crash.h"

void native_stacks__decode(struct stream *stream, const struct record *record);

/* Has the record's stack end at an earlier site. False if the thread has left that since. */
bool native_stacks__rewind(struct stream *stream, const struct record *record,
			   const struct signal_site *site);

/* The Python stack with the native and kernel frames that came for the record, if any did. */
stack_ref native_stacks__merge(struct stream *stream, const struct record *record,
			       struct stack python);

void native_stacks__forget_thread(struct stream *stream, u32 tid);
void native_stacks__free(struct stream *stream);
