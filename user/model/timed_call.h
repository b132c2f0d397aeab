/* SPDX-License-Identifier: MIT */
/* One whole call of a watched function, and where its time went. */
#pragma once

#include "model/event.h"

struct timed_call {
	u32 pid, tid;
	function_ref function;
	u64 start_ns, duration_ns;
	enum return_how how; /* HOW_UNKNOWN: it lasted at least so long */

	/* Only of a slow call. */
	bool slow;
	stack_ref stack;	    /* that ends in the function */
	const struct share *shares; /* longest first */
	size_t nr_shares;
	const struct call_argument *arguments;
	size_t nr_arguments;
};
