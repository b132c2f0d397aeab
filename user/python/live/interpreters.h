/* SPDX-License-Identifier: MIT */
/*
 * Finds the CPython in a process, whatever its file is called. A cache remembers the plan of each
 * interpreter, and which files are none, so that no file is parsed twice. One thread at a time may
 * use a cache; any may hold a reference to an interpreter, and read its plan.
 */
#pragma once

#include "python/live/process.h"

struct interpreter_cache;

struct interpreter_cache *interpreter_cache__new(enum probe_source wish);
/* Interpreters that are still referred to outlive the cache. */
void interpreter_cache__free(struct interpreter_cache *cache);
DEFINE_CLEANUP(struct interpreter_cache *, interpreter_cache__free)

/*
 * On success the process holds a reference to its interpreter. Of several, the one that has been
 * initialised is taken. Fails with -ENOEXEC if the process has none mapped, -ENOTSUP for an unknown
 * version, -EACCES or -EPERM without permission, and -ESRCH if the process is gone.
 */
int interpreter_cache__find(struct interpreter_cache *cache, u32 pid, struct py_process *process);

/* The same for mappings that the caller has read already. */
int interpreter_cache__find_in(struct interpreter_cache *cache, u32 pid, const mapping_list *maps,
			       struct py_process *process);

/* Makes the plan of a program that is about to run, if it is an interpreter. */
void interpreter_cache__expect(struct interpreter_cache *cache, const char *path);

/* Takes another reference, as for the forked child of a process. */
struct interpreter *interpreter__get(struct interpreter *interpreter);

/* Drops the reference, if it has one. */
void py_process__release(struct py_process *process);
