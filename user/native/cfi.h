/* SPDX-License-Identifier: MIT */
/* One step of unwinding: from a frame's registers to its caller's, by rules that libdw has read. */
#pragma once

#include <elfutils/libdw.h>

#include "native/snapshot.h"

enum step_result {
	STEP_DONE,
	STEP_INTERRUPTED, /* done, out of a signal handler: the pc is not a return address */
	STEP_OUTERMOST,
	STEP_FAILED,
};

enum step_result cfi__step(Dwarf_Frame *rules, const struct snapshot *snapshot,
			   struct registers *registers);
