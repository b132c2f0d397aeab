// SPDX-License-Identifier: MIT
/* In a capture of exact calls, the samples of the processes that attach/fallback.h is about. */
#include "sources/source.h"

extern const struct source samples_source;

static int decode(struct source_state *self, const struct record *record, size_t size)
{
	return samples_source.decode[RECORD_SAMPLE](self, record, size);
}

static bool choose(struct source_state *self, struct programs *programs)
{
	return self->opts->call_mode == CALLS_EXACT;
}

const struct source fallback_samples_source = {
	.choose = choose,
	.decode = { [RECORD_SAMPLE] = decode },
};
