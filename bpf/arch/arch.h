/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Registers, pages and faults. Each architecture has a folder, which defines the same names. */
#pragma once

#ifdef __TARGET_ARCH_x86
#include "arch/x86_64/cpu.h"
#else
#error "this architecture is not supported"
#endif
