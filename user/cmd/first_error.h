/* SPDX-License-Identifier: MIT */
/* Holds on to the first error, and its sentence, while later steps that may fail too still run. */
#pragma once

#include "base/alloc.h"
#include "base/error.h"

struct first_error {
	int err;
	char *message, *remedy;
};

static inline void first_error__keep(struct first_error *first, int err)
{
	if (err >= 0 || first->err)
		return;
	first->err = err;
	first->message = xstrdup(error__message());
	first->remedy = xstrdup(error__remedy_text());
}

/* Makes it the current error again and returns it; 0 if there was none. */
static inline int first_error__restore(const struct first_error *first)
{
	if (first->err) {
		error__set("%s", first->message);
		error__remedy("%s", first->remedy);
	}
	return first->err;
}

static inline void first_error__free(struct first_error *first)
{
	free(first->message);
	free(first->remedy);
}
