/* SPDX-License-Identifier: MIT */
/*
 * For a diff of two stretches. Beside a long one everything in a short one has shrunk, so what
 * counts is the excess: how far a sum lies above what the first stretch's rate would have given.
 */
#pragma once

#include "view/table.h"

/*
 * A copy of the diff with an excess after each change, the greatest first. Where the lengths
 * differ, text shows that in place of the change.
 */
struct table *excess__add(const struct table *diff, u64 before_ns, u64 after_ns);
