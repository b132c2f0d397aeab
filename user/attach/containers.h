/* SPDX-License-Identifier: MIT */
/*
 * Names the container, pod and systemd unit of a process. Its cgroup gives the unit and the
 * container's id, and the runtime's files the rest. No daemon is asked.
 */
#pragma once

#include "model/placement.h"

/* To be freed with placement__free(). What cannot be read is left out. */
struct placement containers__place(u32 pid);

/* The same for the text of /proc/PID/cgroup, on a host whose files are below `root`. */
struct placement containers__place_cgroup(const char *cgroups, int root);
