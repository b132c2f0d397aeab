/* SPDX-License-Identifier: MIT */
/*
 * Closes links on threads of its own. Removing a uprobe waits for an RCU grace period, and so for
 * every thread that is held in a probe; the thread that ends holds must never do it.
 */
#pragma once

#include "kernel/uprobes.h"

struct link_closer;

struct link_closer *link_closer__new(void);

/* Takes the links over, and leaves the list empty. */
void link_closer__add(struct link_closer *link_closer, link_list *links);

/* Perf uprobes come and go under one kernel mutex, so pause while someone waits for an attach. */
void link_closer__pause(struct link_closer *link_closer, bool paused);

/* No more links will come: closes those that are left, many at a time. */
void link_closer__hurry(struct link_closer *link_closer);

/* Waits until all are closed. */
void link_closer__free(struct link_closer *link_closer);
