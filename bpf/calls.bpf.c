// SPDX-License-Identifier: MIT OR GPL-2.0-only
/* Exact calls: the one program behind every site of a probe plan. */
#include "lib/arch.h"
#include "lib/cost.h"
#include "lib/names.h"
#include "lib/reconcile.h"
#include "lib/shadow.h"
#include "lib/strand.h"
#include "lib/thread.h"
#include "lib/tstate.h"

/* Each attempt but the last learns a name or faults in a page. */
#define MAX_ATTEMPTS 64

struct hit {
	struct site_meaning meaning;
	__u32 flags; /* for any push */
	__u64 frame; /* from the site's register, or 0 */
};

static __always_inline int current_frame(struct thread *thread, __u64 *frame)
{
	__u64 tstate = tstate__find(thread, true);

	if (!tstate)
		return -EINVAL;
	*frame = tstate__frame(thread, tstate);
	return 0;
}

/* The top, unless a gap has made it doubtful. */
static __always_inline __u64 known_top(struct thread *thread)
{
	return thread->strand.gaps == thread->image.gaps ? strand__top(thread, 0) : 0;
}

static __always_inline int enter(struct thread *thread, struct sighting *seen)
{
	__u64 top = known_top(thread);
	struct frame frame = {};
	int err;

	if (!seen->frame || seen->frame == top)
		return 0;
	err = frame__read(thread, seen->frame, &frame);
	if (!err && (!top || frame.previous != top))
		err = reconcile(thread, seen);
	if (err == -E2BIG)
		count(COUNT_TOO_DEEP);
	return err ?: shadow__push(thread, &frame, seen->flags);
}

/* throw() and close() enter a generator with an exception, and run no RESUME. */
static __always_inline int raise(struct thread *thread, struct sighting *seen)
{
	struct frame frame = {};
	__u32 code_flags;
	int err;

	if (!seen->frame || seen->frame == known_top(thread))
		return 0;
	err = frame__read(thread, seen->frame, &frame)
		      ?: peek(thread, &code_flags, sizeof(code_flags),
			      frame.code + thread->image.layout.code_flags);
	if (!err)
		err = reconcile(thread, seen);
	if (err || seen->frame == known_top(thread) || !(code_flags & GENERATOR_FLAGS))
		return err;
	return shadow__push(thread, &frame, seen->flags);
}

static __always_inline int leave(struct thread *thread, struct sighting *seen, bool unlinked)
{
	__u64 leaving = seen->frame;
	int err = 0;

	if (leaving && leaving == thread->last_left)
		return 0;
	if (!leaving || leaving != known_top(thread)) {
		__u32 how = seen->how;

		if (unlinked) {
			seen->gone = leaving;
			return current_frame(thread, &seen->frame) ?: reconcile(thread, seen);
		}
		seen->how = END_EXCEPTION;
		err = reconcile(thread, seen);
		seen->how = how;
		if (err || leaving != known_top(thread))
			return err;
	}
	shadow__pop(thread, seen->how, 0);
	return 0;
}

__noinline int calls__apply(struct thread *thread, const struct hit *hit)
{
	/* A frame that turns out to be gone was taken by an exception: that alone runs no site. */
	struct sighting seen = { .how = END_EXCEPTION };
	struct site_meaning meaning;

	if (!thread || !hit)
		return -EINVAL;
	meaning = hit->meaning;
	seen.frame = hit->frame;
	seen.flags = hit->flags;
	if (meaning.reg == NO_REG && !meaning.unlinked && current_frame(thread, &seen.frame))
		return -EINVAL;

	switch (meaning.role) {
	case ROLE_ENTER:
		seen.entering = true;
		return enter(thread, &seen);
	case ROLE_RAISE:
		return raise(thread, &seen);
	case ROLE_RETURN:
		seen.how = END_RETURN;
		break;
	case ROLE_YIELD:
		seen.how = END_YIELD;
		break;
	case ROLE_LEAVE:
		seen.how = END_ASK;
		break;
	default:
		break;
	}
	return leave(thread, &seen, meaning.unlinked);
}

struct learning {
	struct thread *thread;
	struct frame frame;
	int err;
};

static long learn_next(__u32 index, struct learning *job)
{
	if (!job->frame.previous)
		return 1;
	job->err = frame__read_visible(job->thread, job->frame.previous, &job->frame);
	if (job->err > 0)
		job->err = names__learn(job->thread, &job->frame);
	return job->err < 0;
}

/* Names are learnt here, and not where they are missed, to stay within BPF's 8 frames of stack. */
__noinline int calls__learn_names(struct thread *thread)
{
	struct learning job = { .thread = thread };

	if (!thread)
		return -EINVAL;
	if (thread->unnamed_chain) {
		thread->unnamed_chain = false;
		job.frame.previous = thread->unnamed;
		bpf_loop(2 * MAX_DEPTH, learn_next, &job, 0);
	} else {
		job.err = frame__read(thread, thread->unnamed, &job.frame)
				  ?: names__learn(thread, &job.frame);
	}
	return job.err < 0 ? job.err : 0;
}

/* Sees to what made an attempt fail. The read that failed may have reached into the next page. */
static __always_inline int remedy(struct thread *thread, int err)
{
	char byte;

	if (err == -ENOENT)
		err = calls__learn_names(thread);
	if (err != -EFAULT)
		return err;
	bpf_copy_from_user(&byte, sizeof(byte), (const void *)thread->fault + TEXT_PIECE);
	return (int)bpf_copy_from_user(&byte, sizeof(byte), (const void *)thread->fault);
}

__noinline int calls__try_again(struct thread *thread, struct hit *hit, int err)
{
	if (!thread || !hit)
		return -EINVAL;
	for (int i = 0; i < MAX_ATTEMPTS && !remedy(thread, err); i++) {
		err = calls__apply(thread, hit);
		if (err != -ENOENT && err != -EFAULT)
			return err;
	}
	hit->flags = PUSH_NAMELESS;
	return calls__apply(thread, hit);
}

SEC("uprobe.s")
int on_call_site(struct pt_regs *regs)
{
	union cookie cookie = { .word = bpf_get_attach_cookie(regs) };
	struct thread *thread = thread__at_probe(cookie);
	struct hit hit = { .meaning = cookie.meaning };
	int err;

	if (!thread || cookie.detail != thread->image.interpreter)
		return 0;
	cost__count(thread, cookie);
	if (thread->image.lifted)
		return 0;
	hit.frame = arch__register(regs, cookie.meaning.reg);
	if (cookie.meaning.role == ROLE_CODE_FREE) {
		names__forget(thread, hit.frame);
		return 0;
	}

	thread->busy = true;
	err = calls__apply(thread, &hit);
	if (err == -ENOENT || err == -EFAULT)
		err = calls__try_again(thread, &hit, err);
	thread->busy = false;

	if (err == -EINVAL)
		count(COUNT_NO_THREAD_STATE);
	else if (err == -EFAULT)
		count(COUNT_UNREADABLE_FRAME);
	return 0;
}
