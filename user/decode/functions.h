/* SPDX-License-Identifier: MIT */
/* Makes catalog entries from the raw strings of code objects, and lines from their offsets. */
#pragma once

#include "decode/images.h"
#include "python/live/frames.h"

struct remote;

int functions__decode(struct stream *stream, const struct record *record);

/* Reads the strings from the process itself. The caller frees the line table. */
struct known_function functions__fetch(struct stream *stream, struct remote *remote, u64 code,
				       u64 globals, u64 self_type);

/* Likewise, with the line that it stands at. */
struct frame functions__fetch_frame(struct stream *stream, const struct known_image *image,
				    struct remote *remote, const struct raw_frame *raw);

/* For catalog__rotate(). */
void functions__keep(struct stream *stream);

struct frame functions__frame(struct known_image *image, struct frame_record record);
