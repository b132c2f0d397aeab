/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The system call that the running thread is in, and its descriptors. */
#pragma once

#include "core/maps.h"

#define S_IFMT	 0170000
#define S_IFSOCK 0140000
#define S_IFREG	 0100000
#define S_IFBLK	 0060000
#define S_IFDIR	 0040000

static __always_inline struct syscall_traits syscall__traits(__u64 number)
{
	barrier_var(number);
	if (number >= NR_SYSCALLS)
		return (struct syscall_traits){};
	return (struct syscall_traits){ config.syscall[number].class,
					config.syscall[number].argument };
}

/* NULL if the descriptor is not open. */
static __always_inline struct file *syscall__file(__u32 descriptor)
{
	struct fdtable *table = current->files->fdt;
	struct file *file = NULL;

	if (descriptor < table->max_fds)
		bpf_probe_read_kernel(&file, sizeof(void *), BPF_CORE_READ(table, fd) + descriptor);
	return file;
}

/* S_IF*, or 0. */
static __always_inline __u32 file__type(struct file *file)
{
	return BPF_CORE_READ(file, f_inode, i_mode) & S_IFMT;
}
