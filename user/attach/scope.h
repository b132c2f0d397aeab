/* SPDX-License-Identifier: MIT */
/* Which processes the BPF programs follow, and whether they can hold one that starts. */
#pragma once

#include "attach/options.h"
#include "kernel/programs.h"

/* Call it once the sources have picked their programs. */
int scope__configure(struct programs *programs, const struct capture_opts *opts);
