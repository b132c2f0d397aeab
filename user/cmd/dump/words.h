/* SPDX-License-Identifier: MIT */
/* The phrases of `dump`: for a thread, a frame, and what a thread or a task waits for. */
#pragma once

#include "python/dump/hang.h"
#include "python/dump/task_list.h"
#include "view/output.h"

/* Its `kind` in JSON. */
const char *blocker__key(const struct blocker *blocker);

/* 21 "worker", or without a name 21 */
void words__put_thread(struct output *out, const struct thread_snapshot *thread);
void words__put_task(struct output *out, const void *task);

/* waits for lock db, held by thread 21 "worker" */
void words__put_wait(struct output *out, const struct hang *hang, const struct waiter *waiter);

/* awaits a Future */
void words__put_await(struct output *out, const struct task_snapshot *task);

/* main (app.py:3) */
void words__put_frame(struct output *out, const struct source_frame *frame);
