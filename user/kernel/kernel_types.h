/* SPDX-License-Identifier: MIT */
/*
 * An excerpt of the running kernel's BTF for CO-RE to relocate against. libbpf goes through all of
 * its target once for each type that it looks for, and the kernel has over 100,000.
 */
#pragma once

#include <bpf/btf.h>

#define KERNEL_BTF_PATH "/sys/kernel/btf/vmlinux"

/* Writes the kernel's namesakes of the structs, unions and enums in `wanted`, as raw BTF. */
int kernel_types__write(const struct btf *wanted, int fd);
