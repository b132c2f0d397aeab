/* SPDX-License-Identifier: MIT */
/* Every kind of event that a capture can make, and which of them gets each record. */
#pragma once

#include "sources/source.h"

struct dispatch {
	struct sources sources;
	struct stream *stream;
	struct probe_finder finder;
	struct source_state *owners[NR_RECORD_KINDS];
};

/* Lets each source pick its programs, which are open but need not be loaded. */
void dispatch__init(struct dispatch *dispatch, const struct capture_opts *opts,
		    struct programs *programs, struct stream *stream);
void dispatch__free(struct dispatch *dispatch);

/* A record_fn, with the dispatch as its context. */
int dispatch__record(void *context, const struct record *record, size_t size);
