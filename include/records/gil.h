/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Waits for the GIL. */
#pragma once

#include "record.h"

/* The stack of a RECORD_GIL_WANTED is the waiter's, that of a RECORD_GIL_RELEASED the holder's. */
struct gil_record {
	struct record head;
	__u64 gil;	   /* its address, since interpreters may have one each */
	__u64 duration_ns; /* in a RECORD_GIL_TAKEN */
};
