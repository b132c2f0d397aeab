/* SPDX-License-Identifier: MIT */
/* Compresses from one buffer into another. */
#pragma once

#include "base/strbuf.h"

struct gzip;

struct gzip *gzip__new(void);
void gzip__free(struct gzip *gzip);
DEFINE_CLEANUP(struct gzip *, gzip__free)

/* Each empties `plain`. After the second, another stream may follow. */
void gzip__add(struct gzip *gzip, struct strbuf *plain, struct strbuf *out);
void gzip__finish(struct gzip *gzip, struct strbuf *plain, struct strbuf *out);
