// SPDX-License-Identifier: MIT
#include <asm/unistd.h>

#include "arch/arch.h"

const char *arch__syscall_name(u32 number)
{
	/* The build lists them from the kernel's headers. */
	static const char *const names[] = {
#include <syscall_names.inc>
	};

	return number < ARRAY_SIZE(names) ? names[number] : NULL;
}
