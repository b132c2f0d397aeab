/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What the call probes have to do with --patch. */
#pragma once

#include "core/maps.h"
#include "shadow_state.h"

/* Holds a thread that has the GIL, for the stubs to go in. `readable` is any mapped address. */
int gate__ask_for_stubs(struct shadow *shadow, __u64 readable);
