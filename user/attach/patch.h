/* SPDX-License-Identifier: MIT */
/*
 * Takes an image from call probes to stubs, and back. It starts with probes as any other does, and
 * keeps them if anything is in the way. docs/patch.md has the steps.
 */
#pragma once

#include "attach/holds.h"
#include "notification.h"

/* Before its first probes. Fails, with the reason, if it is to do without stubs. */
int patch__prepare(struct tracee *tracee);

/* For a child that has a copy of its parent's state, and of its stubs. */
int patch__inherit(struct tracee *child, const struct tracee *parent);

/*
 * Takes the step that a thread has asked for, and sets the image's stage; the caller publishes it.
 * Fails, with the reason, if the image is to go on with probes.
 */
int patch__advance(struct tracee *tracee, const struct notification *notification);

/* After the capture has stopped: restores the table. */
void patch__remove(struct tracee *tracee);
