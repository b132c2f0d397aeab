// SPDX-License-Identifier: MIT OR GPL-2.0-only
/*
 * Pages, as a process gets them and gives them back. A page becomes the process's own when it is
 * first written, whichever allocator asked for it, so that fault names the stack to charge.
 */
#include "core/frame.h"
#include "core/stack.h"
#include "core/syscall.h"
#include "core/thread.h"
#include "core/tstate.h"

#include "records/memory.h"

#define MAP_FIXED     0x10
#define MAP_ANONYMOUS 0x20
#define MAP_LOCKED    0x2000
#define MAP_POPULATE  0x8000
#define PROT_WRITE    2

/* After MADV_FREE a page stays until memory is short, and is written again without a fault. */
enum {
	MADV_DONTNEED = 4,
	MADV_REMOVE = 9,
	MADV_DONTNEED_LOCKED = 24,
};

/* A thread's last fault, which may turn out to get a huge page. */
struct last_fault {
	__u64 address; /* 0 unless it was a write */
	__u64 signature, earlier_faults;
};

TASK_STATE(last_fault);

static __always_inline __u64 whole_pages(__u64 size)
{
	return (size + PAGE_SIZE - 1) & -PAGE_SIZE;
}

#define NR_SIGNATURES 1024

/* Of the stacks that user space has. */
static __u64 sent_signatures[NR_SIGNATURES];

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
	hash = (job->hash ^ hash) * 0x9e3779b97f4a7c15;
	job->hash = hash ^ hash >> 32;
	return 0;
}

/* Far cheaper than sending the stack, since no name is checked. So it holds only for a while. */
static __noinline __u64 sign_stack(struct thread *thread, __u64 now)
{
	struct signing job = { thread, .hash = now / SIGNATURE_LIFE_NS << 32 | thread->who.image };

	job.hash *= 0x9e3779b97f4a7c15;
	job.frame.previous = tstate__frame(thread, tstate__find(thread, false));
	repeat(MAX_STACK_DEPTH, sign_frame, &job, frame);
	return job.hash;
}

/* Returns the signature of the stack. */
static __always_inline __u64 add_pages(struct thread *thread, __u64 address, __u64 size)
{
	struct pages_record record = { record__head(RECORD_PAGES_ADDED, &thread->who), address,
				       size };
	__u64 *known;

	record.signature = sign_stack(thread, record.head.ts);
	known = &sent_signatures[record.signature % NR_SIGNATURES];
	if (*known == record.signature) {
		record.head.ts = bpf_ktime_get_ns(); /* after the record that brought the stack */
		emit__event(thread, &record.head, sizeof(record));
		return record.signature;
	}
	stack__emit_with(thread, STACK_IN_TASK, &record.head, sizeof(record));
	if (!thread->lost)
		*known = record.signature;
	return record.signature;
}

static __always_inline void send_range(struct thread *thread, enum record_kind kind, __u64 address,
				       __u64 size, __u64 detail)
{
	struct pages_record record = {
		record__head(kind, &thread->who), address, size, { detail }
	};

	emit__event(thread, &record.head, sizeof(record));
}

/* The end of a fault has no tracepoint, but that is when the kernel counts it. */
static __always_inline __u64 faults_ended(void)
{
	return current->min_flt + current->maj_flt;
}

static __always_inline int on_fault(__u64 address, __u64 error_code)
{
	struct thread *thread = (__s64)address > 0 ? thread__current() : NULL;
	struct last_fault *last = last_fault__of(thread, current, error_code & FAULT_WRITE);

	if (last)
		last->address = 0;
	if (!last || !(error_code & FAULT_WRITE))
		return 0;
	last->signature = add_pages(thread, address & -PAGE_SIZE, PAGE_SIZE);
	last->address = address;
	last->earlier_faults = faults_ended();
	return 0;
}

SEC(USER_FAULT)
int BPF_PROG(on_user_fault, unsigned long address, struct pt_regs *regs, unsigned long error_code)
{
	return on_fault(address, error_code);
}

/* As when read() fills a new buffer. */
SEC(KERNEL_FAULT)
int BPF_PROG(on_kernel_fault, unsigned long address, struct pt_regs *regs, unsigned long error_code)
{
	return on_fault(address, error_code);
}

SEC("raw_tp/mm_page_alloc")
int BPF_PROG(on_page_alloc, void *page, unsigned int order)
{
	const __u64 size = PAGE_SIZE << HUGE_PAGE_ORDER;
	struct thread *thread = page && order == HUGE_PAGE_ORDER ? thread__if_known() : NULL;
	struct last_fault *last = last_fault__of(thread, current, false);

	if (!last || !last->address)
		return 0;
	if (faults_ended() == last->earlier_faults)
		send_range(thread, RECORD_PAGES_ADDED, last->address & -size, size,
			   last->signature);
	last->address = 0;
	return 0;
}

/* Before it is done, since another thread could map the range again before this one returns. */
SEC("tp_btf/sys_enter")
int BPF_PROG(on_unmapping, struct pt_regs *saved, long number)
{
	__u8 class = syscall__traits(number).class;
	__u64 address = arch__syscall_argument(saved, 0), size = arch__syscall_argument(saved, 1);
	__u32 advice = arch__syscall_argument(saved, 2);
	struct thread *thread;

	if (class == SYSCALL_BRK) {
		__u64 end = current->mm->brk;

		if (!address || address >= end)
			return 0;
		address = whole_pages(address);
		size = end - MIN(address, end);
	} else if (class != SYSCALL_MUNMAP &&
		   (class != SYSCALL_MADVISE || (advice != MADV_DONTNEED && advice != MADV_REMOVE &&
						 advice != MADV_DONTNEED_LOCKED))) {
		return 0;
	}
	thread = address % PAGE_SIZE ? NULL : thread__current();
	if (thread)
		send_range(thread, RECORD_PAGES_FREED, address, whole_pages(size), 0);
	return 0;
}

static __always_inline void mapped(struct thread *thread, const struct pt_regs *saved,
				   __u64 address)
{
	__u64 size = whole_pages(arch__syscall_argument(saved, 1));
	__u64 flags = arch__syscall_argument(saved, 3);

	if (flags & MAP_FIXED)
		send_range(thread, RECORD_PAGES_FREED, address, size, 0);
	if (flags & MAP_ANONYMOUS && flags & (MAP_POPULATE | MAP_LOCKED) &&
	    arch__syscall_argument(saved, 2) & PROT_WRITE)
		add_pages(thread, address, size);
}

static __always_inline void remapped(struct thread *thread, const struct pt_regs *saved, __u64 to)
{
	__u64 from = arch__syscall_argument(saved, 0);
	__u64 old_size = whole_pages(arch__syscall_argument(saved, 1));
	__u64 new_size = whole_pages(arch__syscall_argument(saved, 2));

	if (new_size < old_size)
		send_range(thread, RECORD_PAGES_FREED, from + new_size, old_size - new_size, 0);
	if (from != to)
		send_range(thread, RECORD_PAGES_MOVED, from, MIN(old_size, new_size), to);
}

SEC("tp_btf/sys_exit")
int BPF_PROG(on_mapping, struct pt_regs *saved, long result)
{
	__u8 class = syscall__traits(arch__syscall(saved)).class;
	bool maps = (class == SYSCALL_MMAP || class == SYSCALL_MREMAP) && result > 0;
	struct thread *thread = maps ? thread__current() : NULL;

	if (thread && class == SYSCALL_MMAP)
		mapped(thread, saved, result);
	else if (thread)
		remapped(thread, saved, result);
	return 0;
}
