/* SPDX-License-Identifier: MIT */
/* Reads a recording, a chunk at a time, as the stream of events that was written to it. */
#pragma once

#include "model/filter/range.h"
#include "model/sink.h"

struct recording;

struct recording_opts {
	/* Allows the reader to leave out what neither happens in this stretch nor bears on it. */
	struct time_range range;
	/* Has it read as if it had been made without evidence for net times. */
	bool ignores_evidence;
};

struct recording_state {
	u64 size;      /* of the file; 0 for a pipe */
	u64 offset;    /* read so far */
	u64 skipped;   /* events that the time window made it pass over */
	u64 unknown;   /* events of kinds that a later version added */
	u64 length_ns; /* from the first event to the latest */
	bool cut_short;
};

/* Fails unless it is a recording that this version can read. Names go to `catalog`. */
int recording__open(const char *path, const struct recording_opts *opts, struct catalog *catalog,
		    struct recording **out);

/*
 * Pushes the next chunk's events. Returns 1 while there may be more, and 0 after EVENT_END. A file
 * that is cut short or damaged gives what is whole before the fault, and then EVENT_END too; damage
 * is an error after that.
 */
int recording__read(struct recording *recording, struct sink *sink);

struct recording_state recording__state(const struct recording *recording);

void recording__free(struct recording *recording);
DEFINE_CLEANUP(struct recording *, recording__free)
