/* SPDX-License-Identifier: MIT */
/* The full-screen browser of a profile, with the keys of uftrace's. */
#pragma once

#include "model/profile.h"
#include "model/sink.h"

struct browser_opts {
	const char *title;     /* where the profile came from */
	const char *info;      /* the text of the info page */
	const char *warning;   /* stays in the title line; may be NULL */
	const char *times;     /* what kind they are; likewise */
	struct sink *examples; /* as view/examples.h makes it */
};

/* Takes the profile over, and has the terminal until the user quits. */
int browser__run(struct profile *profile, const struct browser_opts *opts);
