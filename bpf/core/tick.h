/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The ticks of the timers, which samples, stalls and `watch` share. */
#pragma once

#include "core/maps.h"

/* The time that one stands for. User space changes it with the timers' period. */
extern volatile __u64 tick_ns;
