/* SPDX-License-Identifier: MIT */
/* Remembers which stack has written each page of a process first, and keeps the ledger by that. */
#pragma once

#include "decode/images.h"

int pages__decode_added(struct stream *stream, const struct record *record, size_t size);
int pages__decode_freed(struct stream *stream, const struct record *record, size_t size);
int pages__decode_moved(struct stream *stream, const struct record *record, size_t size);

/* At an exit or an exec. */
void pages__free_all(struct stream *stream, struct known_image *image, u64 now);
