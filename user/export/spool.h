/* SPDX-License-Identifier: MIT */
/* An export on its way to the file: written in large pieces, with the first error kept. */
#pragma once

#include "base/strbuf.h"

struct spool {
	struct strbuf buf; /* add to this */
	FILE *file;
	int err;
};

/* Writes the buffer out if it has grown large. Returns the first error so far. */
int spool__drain(struct spool *spool);

/* Writes out all of it, and flushes the file. */
int spool__flush(struct spool *spool);

void spool__free(struct spool *spool);
