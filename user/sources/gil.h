/* SPDX-License-Identifier: MIT */
/* Waits for the GIL. Of the threads that held it during a wait, the longest holder is blamed. */
#pragma once

#include "capture/stream.h"

int gil_waits__decode_wanted(struct stream *stream, const struct record *record, size_t size);
int gil_waits__decode_released(struct stream *stream, const struct record *record, size_t size);
int gil_waits__decode_taken(struct stream *stream, const struct record *record, size_t size);

void gil_waits__forget_thread(struct stream *stream, u32 tid);
