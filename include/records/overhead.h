/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Evidence about the call that a thread is in. */
#pragma once

#include "evidence.h"
#include "record.h"

/* detail: EVIDENCE_*. */
struct evidence_record {
	struct record head;
	struct evidence evidence;
};
