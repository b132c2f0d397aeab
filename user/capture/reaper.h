/* SPDX-License-Identifier: MIT */
/*
 * Closes links on threads of its own. Removing a uprobe waits for an RCU grace period, and so for
 * every thread that is held in a probe; the thread that ends holds must never do it.
 */
#pragma once

#include "capture/uprobes.h"

struct reaper;

struct reaper *reaper__new(void);

/* Takes the links over, and leaves the list empty. */
void reaper__add(struct reaper *reaper, link_list *links);

/* Perf uprobes come and go under one kernel mutex, so pause while someone waits for an attach. */
void reaper__pause(struct reaper *reaper, bool paused);

/* No more links will come: closes those that are left, many at a time. */
void reaper__hurry(struct reaper *reaper);

/* Waits until all are closed. */
void reaper__free(struct reaper *reaper);
