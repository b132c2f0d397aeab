/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The value that a site's cookie points out. For programs that may sleep. */
#pragma once

#include "core/maps.h"

/* `base` is what the cookie's register holds. */
static __always_inline __u64 operand__of(__u64 base, union cookie cookie)
{
	__u64 value = base + cookie.number;

	if (cookie.in_memory)
		bpf_copy_from_user(&value, sizeof(value), (const void *)value);
	return value;
}

static __always_inline __u64 operand__read(const struct pt_regs *regs, union cookie cookie)
{
	return operand__of(arch__register(regs, cookie.reg), cookie);
}
