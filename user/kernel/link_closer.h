/* SPDX-License-Identifier: MIT */
/*
 * Closes links on threads of its own. Removing a uprobe waits for an RCU grace period, and so for
 * every thread that is held in a probe; the thread that ends holds must never do it.
 */
#pragma once

#include "kernel/uprobes.h"

struct link_closer;

/* Multi links wait side by side. Perf uprobes come and go one at a time, under a kernel mutex. */
struct link_closer *link_closer__new(bool multi_links);

/* Takes the links over, and leaves the list empty. */
void link_closer__add(struct link_closer *closer, link_list *links);

/* Begins to close no link, which would delay an attach that someone may be waiting for. */
void link_closer__pause(struct link_closer *closer, bool paused);

/* How many links are not closed yet. */
size_t link_closer__backlog(struct link_closer *closer);

/* Has any link been closed since then, or is one being closed? */
bool link_closer__worked_since(struct link_closer *closer, u64 when);

/* Ends a pause, and waits until all are closed. So does freeing. */
void link_closer__wait(struct link_closer *closer);
void link_closer__free(struct link_closer *closer);
