/* SPDX-License-Identifier: MIT */
/* The gaps that a budget for overhead makes, as events. The image may be NULL. */
#pragma once

#include "decode/images.h"

void gaps__open(struct known_image *image, u64 now);
int gaps__close(struct stream *stream, struct known_image *image, u64 now);

/* Pushes the part so far of each gap that is still open. */
int gaps__push_open(struct stream *stream, u64 now);
