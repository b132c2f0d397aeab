/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Which module code runs in. */
#pragma once

#include "core/text.h"

/* The value of `__name__` in a dict of globals; empty if there is no such string. */
int globals__module_name(struct thread *thread, __u64 dict, struct text *name);
