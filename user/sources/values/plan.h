/* SPDX-License-Identifier: MIT */
/* Tells the BPF programs what to read in calls, and how objects are laid out. */
#pragma once

#include "sources/source.h"

/* Does nothing if no value is asked for. */
void value_plan__install(struct programs *programs, const struct filter *filter);

/* For a source that reads objects without that. */
void value_plan__add_readers(struct programs *programs);

/* For a source's add_probes. */
void value_plan__add_layout(struct programs *programs, const struct plan *plan);
