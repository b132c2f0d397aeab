/* SPDX-License-Identifier: MIT */
/*
 * Takes in the targets and follows their children, on a thread of its own: held processes wait for
 * it, so it must not be kept by a slow reader of the output.
 */
#pragma once

#include "attach/binary.h"
#include "attach/mailbox.h"
#include "attach/options.h"
#include "kernel/programs.h"

struct follower;
struct interpreter_cache;
struct launch;

/* Takes in the processes named by -p, or the one that is about to be launched. */
int follower__start(const struct capture_opts *opts, struct programs *programs,
		    struct probe_finder *finder, struct interpreter_cache *interpreters,
		    struct mailbox *mailbox, const struct launch *launch,
		    struct follower **follower);

/* When the processes that were there at the start had all been probed; 0 until then. */
u64 follower__ready_ns(const struct follower *follower);

/* Processes in a followed tree that have not exited; 1 for -a and --cgroup, which never run out. */
size_t follower__alive(const struct follower *follower);

/* As capture__overhead(), for probes. */
double follower__overhead(const struct follower *follower);

/* Once it has stopped. */
struct slowed follower__slowed(const struct follower *follower);

/* Has an image's call probes put in, soon. */
void follower__probe_calls(struct follower *follower, u32 image);

/* Ends a hold, after the probes that were asked for before. */
void follower__release(struct follower *follower, u32 ticket);

/* With `watch` and --growth the ready line waits until a source has seen every first process. */
void follower__say_ready(struct follower *follower, u64 seen_ns);

/* Ends the thread. No message is posted after this. Returns when tracing stopped. */
u64 follower__stop(struct follower *follower);

/* Begins to remove every uprobe; follower__free() waits for that. */
void follower__detach(struct follower *follower);
void follower__free(struct follower *follower);
