/* SPDX-License-Identifier: MIT */
/*
 * Writes a flight recorder's files, one at a time and on a thread of its own, and tells of each on
 * stderr. A file that cannot be written does not end the capture.
 */
#pragma once

#include <pthread.h>

#include "proc/series.h"
#include "store/excerpt.h"

/* Open `series`; the rest starts zeroed. */
struct flight_writer {
	pthread_t thread;
	bool started;
	atomic_bool busy;

	/* The thread's, while it is busy. */
	struct series series;
	struct excerpt excerpt;
	char *causes;
	bool spare;
	u64 lost;
};

/* Waits for the file before. Takes over the excerpt and the causes. A `spare` file is removed
 * first. */
int flight_writer__start(struct flight_writer *writer, struct excerpt excerpt, char *causes,
			 bool spare);

/* Waits for the last file. Fails if any was lost. */
int flight_writer__finish(struct flight_writer *writer);

void flight_writer__free(struct flight_writer *writer);
