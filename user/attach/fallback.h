/* SPDX-License-Identifier: MIT */
/*
 * Whether a process's calls can be probed. In a capture of exact calls one whose calls cannot is
 * sampled, beside the others.
 */
#pragma once

#include "attach/tracee.h"

/* Fails with the reason if they cannot. */
int fallback__check_exact(const struct tracee *tracee);

/*
 * Right after such a failure: marks the image as sampled, to be published, and says why. Fails,
 * with that reason and its remedy, where samples cannot be had or would not answer what was asked.
 */
int fallback__sample(struct tracee *tracee);
