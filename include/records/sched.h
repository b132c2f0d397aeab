/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Context switches, and the moments at which other sources look at a running thread. */
#pragma once

#include "record.h"

/* The values are those of the event stream's wait_reason. */
enum off_cpu {
	OFF_OTHER,
	OFF_PREEMPTED,
	OFF_SLEEP,
	OFF_DISK,
	OFF_SOCKET,
	OFF_LOCK,
	OFF_GIL,
	OFF_FAULT,
	OFF_CHILD,
};

/* detail: the CPU. */
struct sched_record {
	struct record head;
	__u64 duration_ns, runnable_ns;
	__u32 waker_tid;
	__u8 reason; /* OFF_* */
};

/* When a running thread is looked at. */
enum occasion {
	AT_TICK,
	AT_SWITCH_OUT, /* it is leaving its CPU */
	AT_SWITCH_IN,  /* it has one again; this comes without a stack */
};

struct sample_record {
	struct record head;
	__u64 weight_ns; /* the time that the tick stands for */
};
