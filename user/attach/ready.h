/* SPDX-License-Identifier: MIT */
/* The line that tells the user, and scripts, that the probes are live. */
#pragma once

#include "attach/tracee.h"

bool ready__any_python(const struct tracees *tracees);

/* `word` opens the line. */
void ready__print(const struct tracees *tracees, const char *word);
