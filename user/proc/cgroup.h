/* SPDX-License-Identifier: MIT */
/* Finds a cgroup's directory from what a user has at hand. */
#pragma once

/*
 * `name` is a directory, or what /proc/PID/cgroup holds: all of it, its "0::" line, or the path on
 * that line. A path that leads to no cgroup comes back as it is. The caller frees `directory`.
 */
int cgroup__find(const char *name, char **directory);
