/* SPDX-License-Identifier: MIT */
/*
 * Makes the processes that spin in a BPF program take short turns.
 *
 * On a kernel without preemption such a process can give up the CPU only with its mmap lock held.
 * To attach one uprobe, the kernel takes that lock in every process that maps the file, and so
 * waits for each of them to run again. With whole time slices, a dozen make that take seconds. So a
 * thread visits their CPUs, and each time that it leaves, the scheduler chooses anew.
 */
#pragma once

#include "base/base.h"

struct preempter;

/* Takes a count for each CPU. The thread gets the caller's priority. NULL if it cannot start. */
struct preempter *preempter__new(const volatile u32 *spinning, size_t nr_cpus);

/* It sets to work only once it has been on for a millisecond. These two accept NULL. */
void preempter__switch(struct preempter *preempter, bool on);
void preempter__free(struct preempter *preempter);
