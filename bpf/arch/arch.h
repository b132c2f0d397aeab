/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Registers, pages and faults. Each architecture has a folder, which defines the same names. */
#pragma once

/* What a stub of --patch has in its registers as it passes the gate. */
struct gate_call {
	unsigned long long frame, slot, bucket, salt;
	unsigned int reason;
};

#if defined(__TARGET_ARCH_x86)
#include "arch/x86_64/cpu.h"
#elif defined(__TARGET_ARCH_arm64)
#include "arch/aarch64/cpu.h"
#else
#error "this architecture is not supported"
#endif
