/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Reading the target's memory. A read fails, as zeroes, if the page is not mapped in just now. The
 * thread keeps the address, so that a program which may sleep can fault it in and try again.
 */
#pragma once

#include "core/maps.h"

static __always_inline int peek(struct thread *thread, void *to, __u32 size, __u64 address)
{
	if (!bpf_probe_read_user(to, size, (const void *)address))
		return 0;
	thread->fault = address;
	return -EFAULT;
}

/* For where a failure may pass as zero. */
#define peek_as(type, thread, address)                          \
	({                                                      \
		type value_;                                    \
		peek(thread, &value_, sizeof(value_), address); \
		value_;                                         \
	})

#define peek_word(thread, address) peek_as(__u64, thread, address)

/* For a program that may sleep. The read that failed may have reached into the next page. */
static __always_inline int peek__fault_in(struct thread *thread)
{
	char byte;

	bpf_copy_from_user(&byte, sizeof(byte), (const void *)thread->fault + TEXT_PIECE);
	return (int)bpf_copy_from_user(&byte, sizeof(byte), (const void *)thread->fault);
}
