/* SPDX-License-Identifier: MIT */
/* The times for which probes are lifted, as events. */
#pragma once

#include "decode/images.h"

/* One that is open goes on under the new cause, which must be a constant. */
int gaps__open(struct stream *stream, struct known_image *image, u64 now, const char *cause);
int gaps__close(struct stream *stream, struct known_image *image, u64 now);

/* Pushes the part so far of each gap that is still open. */
int gaps__push_open(struct stream *stream, u64 now);
