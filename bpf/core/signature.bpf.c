// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "core/signature.h"

#include "core/frame.h"
#include "core/tstate.h"

__u64 sent_signatures[NR_SIGNATURES];

struct signing {
	struct thread *thread;
	struct frame frame;
	__u64 hash;
};

/* Modules' code is freed once it has run, and its address is used again. Their globals differ. */
static long sign_frame(__u32 index, struct signing *job)
{
	struct thread *thread = job->thread;
	__u64 hash;

	if (!job->frame.previous || frame__read(thread, job->frame.previous, &job->frame))
		return 1;
	hash = peek_word(thread, job->frame.address + thread->image.layout.frame_globals);
	hash = (hash * 31 + job->frame.code) * 31 + frame__offset(thread, &job->frame);
	job->hash = identity__mix(job->hash, hash);
	return 0;
}

__noinline __u64 signature__of(struct thread *thread, __u32 depth, __u32 period)
{
	struct signing job = { thread };

	if (!thread)
		return 0;
	job.hash = identity__mix(0, (__u64)period << 32 | thread->who.image);
	job.frame.previous = tstate__frame(thread, tstate__find(thread, false));
	repeat(depth, sign_frame, &job, frame);
	return job.hash;
}
