/* SPDX-License-Identifier: MIT */
/* One function's callers and callees, gathered from everywhere that it appears in a profile. */
#pragma once

#include "model/profile.h"

/*
 * A profile of two labelled trees that both begin with the function. The first goes outwards
 * through its callers, each with the figures of the calls that came that way; the second is what it
 * called.
 */
struct profile *relatives__of(const struct profile *profile, function_ref function);
