/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What other programs have to do with holds. */
#pragma once

#include "core/maps.h"

extern volatile bool tracer_away; /* nobody would end a hold */
extern __u64 tracer_task;	  /* the address of its main thread */
extern volatile __u32 released[NR_TICKETS];

/* A later ticket may have taken its place. */
static __always_inline bool hold__is_released(__u32 ticket)
{
	return (__s32)(released[ticket % NR_TICKETS] - ticket) >= 0;
}

/* Sends the notification with a ticket, which the process will wait for at its next hold site. */
int hold__request(struct notification *notification);

/* For a hold that a record of its own asks user space to end. `readable` is any mapped address. */
__u32 hold__new_ticket(void);

/* `word` is the probe's cookie. Returns false for a break, which the next probe ends. */
bool hold__wait(__u64 readable, __u32 ticket, __u64 word);

/* One step of any other wait for the tracer. Returns whether there is a point in going on. */
int hold__linger(__u64 readable, __u64 deadline);
#define MAX_LINGERS (1 << 20)
