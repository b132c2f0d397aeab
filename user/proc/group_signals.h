/* SPDX-License-Identifier: MIT */
/*
 * A signal does not say whether it was sent to one process or to its whole group. The witness is an
 * idle process in the tracer's group: what it got too, the group got. The kernel signals the
 * youngest member first, so the answer is there by the time the tracer can ask.
 */
#pragma once

#include "proc/companion.h"

/* It ends with the tracer, or by companion__kill(). */
int group_signals__start(struct companion *group_signals);

/* Whether it got this signal since it was last asked. */
bool group_signals__saw(const struct companion *group_signals, int signal);
