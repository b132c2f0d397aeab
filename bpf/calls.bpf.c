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

/* An attempt that fails learns a name or faults in a page; the last ones make do without. */
#define MAX_ATTEMPTS  64
#define LAST_ATTEMPTS 3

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

static __always_inline int enter(struct thread *thread, struct sighting *seen, __u32 flags)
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
	return err ?: shadow__push(thread, &frame, flags);
}

/* throw() and close() enter a generator with an exception, and run no RESUME. */
static __always_inline int raise(struct thread *thread, struct sighting *seen, __u32 flags)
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
	return shadow__push(thread, &frame, flags);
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
	if (meaning.reg == NO_REG && !meaning.unlinked && current_frame(thread, &seen.frame))
		return -EINVAL;

	switch (meaning.role) {
	case ROLE_ENTER:
		seen.entering = true;
		return enter(thread, &seen, hit->flags);
	case ROLE_RAISE:
		return raise(thread, &seen, hit->flags);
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
__noinline int calls__learn_names(struct thread *thread, bool whole_chain)
{
	struct learning job = { .thread = thread };

	if (!thread)
		return -EINVAL;
	job.frame.previous = thread->wanted;
	if (whole_chain)
		bpf_loop(2 * MAX_DEPTH, learn_next, &job, 0);
	else
		job.err = frame__read(thread, thread->wanted, &job.frame)
				  ?: names__learn(thread, &job.frame);
	return job.err < 0 ? job.err : 0;
}

/* Sees to what made an attempt fail. */
static __always_inline int remedy(struct thread *thread, int err)
{
	if (err != -EFAULT)
		err = calls__learn_names(thread, err == -ESTALE);
	return err == -EFAULT ? peek__fault_in(thread) ?: -EAGAIN : err;
}

static __always_inline int apply_with_remedies(struct thread *thread, struct hit *hit)
{
	bool rebuilt = false;

	for (int i = 0; i < MAX_ATTEMPTS; i++) {
		int err = calls__apply(thread, hit), failure;

		if ((err != -ENOENT && err != -EFAULT && err != -ESTALE) ||
		    (err == -ESTALE && rebuilt))
			return err;
		failure = i < MAX_ATTEMPTS - LAST_ATTEMPTS ? remedy(thread, err) : -E2BIG;
		if (failure == -EAGAIN)
			continue;
		if (err == -ESTALE)
			rebuilt = !reconcile__rebuild(thread);
		else if (failure && hit->flags)
			return err;
		else if (failure)
			hit->flags = PUSH_NAMELESS;
	}
	return -EFAULT;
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
	err = apply_with_remedies(thread, &hit);
	thread->busy = false;

	if (err == -EINVAL)
		count(COUNT_NO_THREAD_STATE);
	else if (err == -EFAULT || err == -ESTALE)
		count(COUNT_UNREADABLE_FRAME);
	return 0;
}
