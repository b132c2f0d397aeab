/* SPDX-License-Identifier: MIT */
/*
 * The locks that a thread holds by `with`. A plain lock does not know its holder, but a frame keeps
 * the __exit__ of each block that it is in among its values, below the depth that an exception
 * would unwind them to.
 */
#pragma once

#include "python/live/frames.h"

typedef VEC(u64) lock_key_list;

/* Appends their keys. `ident` is the thread's, and `awaited` the lock that it waits for, or 0. */
void held_locks__find(struct remote *remote, const raw_frame_list *frames, u64 ident, u64 awaited,
		      lock_key_list *keys);
