/* SPDX-License-Identifier: MIT */
/*
 * Where one CPython build keeps what only user space reads; layout.h has the rest. Offsets are in
 * bytes from the start of the struct that the name begins with, or ABSENT.
 */
#pragma once

#include "base/base.h"
#include "layout.h"

struct py_offsets {
	u16 runtime_interp_head;    /* within _PyRuntime, which 3.7 brought */
	u16 runtime_tstate_current; /* ABSENT where that is thread-local */
};
