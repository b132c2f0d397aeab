/* SPDX-License-Identifier: MIT */
/* What `doctor` says about this kernel and these privileges. */
#pragma once

#include "view/output.h"

/* Prints every check, and fails if calls cannot be traced here. */
int doctor__print_system(struct output *out);
