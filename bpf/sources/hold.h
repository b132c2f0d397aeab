/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What the programs that follow processes have to do with holds. */
#pragma once

#include "core/maps.h"

extern volatile bool tracer_away; /* nobody would end a hold */
extern __u64 tracer_task;	  /* the address of its main thread */

/* Sends the notification with a ticket, which the process will wait for at its next hold site. */
int hold__request(struct notification *notification);
