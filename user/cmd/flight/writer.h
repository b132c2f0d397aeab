/* SPDX-License-Identifier: MIT */
/*
 * Writes a flight recorder's files, one at a time and on a thread of its own, and tells of each on
 * stderr. A file that cannot be written does not end the capture.
 */
#pragma once

#include "store/excerpt.h"

struct flight_writer;

int flight_writer__new(const char *path, u32 max_files, struct flight_writer **writer);

bool flight_writer__is_busy(const struct flight_writer *writer);

/* Waits for the file before. Takes over the excerpt and the causes. A `spare` file is removed
 * first. */
int flight_writer__start(struct flight_writer *writer, struct excerpt excerpt, char *causes,
			 bool spare);

/* Waits for the last file. Fails if any was lost. */
int flight_writer__finish(struct flight_writer *writer);

void flight_writer__free(struct flight_writer *writer);
