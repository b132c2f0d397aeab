/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The kernel's names for integers, and bool. BPF code has them from vmlinux.h. */
#pragma once

#ifndef __bpf__
#include <linux/types.h>
#include <stdbool.h>
#endif
