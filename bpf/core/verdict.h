/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Matches a function's name against -F, -N and -H, once, when it is first seen. */
#pragma once

#include "core/namesakes.h"

/* Returns MATCHES_*. When in doubt it errs towards sending events, for user space to decide. */
#define ALL_IN_DOUBT (-1)

/* Returns a bit for each list that matches, or that. */
int verdict__of(struct thread *thread, __u64 code, const struct naming *naming,
		enum automaton automaton);
