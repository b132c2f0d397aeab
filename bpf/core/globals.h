/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Which module a frame runs in. */
#pragma once

#include "core/text.h"

/* The value of `__name__` in the frame's globals; empty if there is no such string. */
int globals__module_name(struct thread *thread, __u64 frame, struct text *name);
