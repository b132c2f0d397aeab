/* SPDX-License-Identifier: MIT */
/*
 * Native and kernel frames for a snapshot, without BPF. A thread's stack is copied in the pause in
 * which its Python frames are read, and unwound afterwards.
 */
#pragma once

#include "python/dump/snapshot.h"

/* It must outlive the snapshots that it visits, as their frames have its strings. */
struct thread_visitor *native_dump__new(void);
void native_dump__free(struct thread_visitor *visitor);
DEFINE_CLEANUP(struct thread_visitor *, native_dump__free)
