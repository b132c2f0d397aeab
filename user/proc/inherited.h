/* SPDX-License-Identifier: MIT */
/*
 * What the tracer inherited from its parent, and changes for its own needs: signal handling,
 * limits, priority and descriptors. A launched command gets it back.
 */
#pragma once

/* Call it first. */
void inherited__remember(void);

/* In a forked child, with all signals blocked. Other descriptors are left to close at exec. */
void inherited__restore(void);
void inherited__restore_signal_mask(void);
