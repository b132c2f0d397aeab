/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Sends the file or the peer of a system call, in a raw form that user space turns into text. */
#pragma once

#include "core/syscall.h"

/* Each returns whether there was one, and it was sent. They must not be preempted. */
bool label__send_descriptor(struct thread *thread, __u32 descriptor);
bool label__send_path(struct thread *thread, __u64 address);
bool label__send_address(struct thread *thread, __u64 address, __u32 size);
