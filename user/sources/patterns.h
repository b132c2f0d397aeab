/* SPDX-License-Identifier: MIT */
/* Compiles -F, -N and -H into the automaton that the BPF programs run over each new name. */
#pragma once

#include "kernel/programs.h"
#include "model/filter/filter.h"

/* False if they do not fit, or use more than `*` and `?`; then only user space filters by name. */
bool patterns__install(struct programs *programs, const struct filter *filter);

/* The lists of the value plan. The kernel may take more functions to match than do. */
void patterns__install_readings(struct programs *programs, const pattern_list lists[PATTERN_LISTS]);
