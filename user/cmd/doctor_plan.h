/* SPDX-License-Identifier: MIT */
/* `doctor ELF`: the probe plan of an interpreter, as text or as a line of JSON. */
#pragma once

#include "python/plan/plan.h"
#include "view/output.h"

/* Fails with -ENOTSUP, after printing the plan, if it has no source of calls. */
int doctor__print_plan(const char *path, enum probe_source wish, struct output *out);
