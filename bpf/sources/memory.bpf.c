// SPDX-License-Identifier: MIT OR GPL-2.0-only
/*
 * Physical pages, from when a traced thread gets them until the kernel takes them back, from
 * whomever. So a page counts once and for as long as it exists, however it is mapped, shared or
 * inherited, just as in a cgroup.
 *
 * Getting a page takes about a microsecond, which leaves no time for a stack or a record. So pages
 * are counted in runs that share a stack, and the counts are sent in batches.
 */
#include "core/signature.h"
#include "core/thread.h"

#define GFP_MOVABLE 0x8 /* set for the pages of processes and of files */

#define PF_MEMALLOC 0x800

struct page {
	void *mapping;
} __attribute__((preserve_access_index));

struct task_struct___counted {
	unsigned long nivcsw;
} __attribute__((preserve_access_index));

#define preemptions() (((struct task_struct___counted *)current)->nivcsw)

#define BATCH_PAGES  64
#define NR_OPEN_RUNS 32

/* A run's stack is recognised by so many frames. */
#define KEY_FRAMES 3

/* While that stays the same, a share of the pages so far is taken on trust before the next look. */
#define TRUSTED_SHARE 4

struct page_group {
	__u32 runs[GROUP_PAGES]; /* 0 for a page that is not counted */
};

/* User space sets the size. */
HASH_MAP(page_groups, __u64, struct page_group, 1);

struct batch {
	__u32 run;
	__s32 pages;
	__u16 detail;
};

struct open_run {
	__u64 key;
	__u64 taken; /* a bit for each page of the window */
	__u32 run;
};

struct paging {
	/* Two, since an interrupt that frees a page can come in the middle of the other programs.
	 */
	struct batch added, freed;

	/* Pages in a row that one thread has got with one key. */
	struct streak {
		__u32 thread, pages, trusted;
		__u64 key, jiffies;
		__u64 signature; /* of the whole stack, once a run has begun */
	} streak;
	struct open_run open[NR_OPEN_RUNS];
};

ARRAY_MAP(paging, BPF_MAP_TYPE_PERCPU_ARRAY, struct paging, 1);

/*
 * A thread's last fault. It can be preempted or moved before it gets the page, above all while a
 * huge one is cleared, so this is kept by thread. Task storage would be too slow for everyone's.
 */
struct last_fault {
	__u32 thread;
	__u64 address;
};

#define NR_LAST_FAULTS 4096

ARRAY_MAP(last_faults, BPF_MAP_TYPE_ARRAY, struct last_fault, NR_LAST_FAULTS);

/* The last block of several pages that a thread got. */
struct last_block {
	__u64 page;
	__u32 order;
};

TASK_STATE(last_block);

/* The tasks that are migrating pages now, anyone's: for compaction, NUMA or a user who asked. */
HASH_MAP(migrators, __u32, bool, 1024);

const volatile __u8 page_shift;

static const struct page_group no_runs;
static __u32 last_run;

static __always_inline struct paging *this_cpu(void)
{
	__u32 zero = 0;

	return bpf_map_lookup_elem(&paging, &zero);
}

__noinline int batch__send(struct batch *batch)
{
	struct page_count_record record = { .head.kind = RECORD_PAGE_COUNT };

	if (!batch || !batch->pages)
		return 0;
	record.head.ts = bpf_ktime_get_ns();
	record.head.detail = batch->detail;
	record.run = batch->run;
	record.pages = batch->pages;
	batch->pages = 0;
	if (bpf_ringbuf_output(busy_ring(), &record, sizeof(record), BPF_RB_NO_WAKEUP))
		count(COUNT_RING_FULL);
	return 0;
}

__noinline int batch__add(struct batch *batch, __u32 run, __s32 pages, __u16 detail)
{
	if (!batch)
		return 0;
	if (batch->run != run || batch->detail != detail)
		batch__send(batch);
	*batch = (struct batch){ run, batch->pages + pages, detail };
	return 0;
}

static __always_inline void batch__send_if_full(struct batch *batch)
{
	if (batch->pages >= BATCH_PAGES || batch->pages <= -BATCH_PAGES)
		batch__send(batch);
}

/* Pages that go to a run, or with a `run` of 0 leave theirs. */
struct handover {
	struct batch *batch;
	__u64 first;
	__u32 count, run;
	__u16 detail;
};

/* A block of pages is aligned to its size, so it lies within one group or fills several. */
static long hand_over_group(__u32 index, struct handover *job)
{
	__u64 number = job->first / GROUP_PAGES + index;
	struct page_group *group = bpf_map_lookup_elem(&page_groups, &number);
	__u32 pages = MIN(job->count, GROUP_PAGES);

	if (!group && job->run) {
		bpf_map_update_elem(&page_groups, &number, &no_runs, BPF_NOEXIST);
		group = bpf_map_lookup_elem(&page_groups, &number);
		if (!group)
			count(COUNT_PAGES_FULL);
	}
	if (!group)
		return 0;
	for (__u32 i = 0; i < GROUP_PAGES && i < pages; i++) {
		__u32 *run = &group->runs[(job->first + i) % GROUP_PAGES];

		if (*run)
			batch__add(job->batch, *run, -1, job->detail);
		*run = job->run;
	}
	if (job->run)
		batch__add(job->batch, job->run, (__s32)pages, 0);
	return 0;
}

static __always_inline void hand_over(struct handover *job, const void *page, __u32 order)
{
	job->first = (__u64)page / bpf_core_type_size(struct page);
	job->count = 1 << order;
	if (job->count <= GROUP_PAGES)
		hand_over_group(0, job);
	else
		repeat(job->count / GROUP_PAGES, hand_over_group, job, first);
}

static __always_inline __u32 begin_run(struct streak *streak, struct thread *thread, __u64 address)
{
	struct page_run_record record = {
		{ record__head(RECORD_PAGE_RUN, &thread->who), streak->signature }, address
	};

	record.run = next_number(&last_run) ?: next_number(&last_run);
	signature__emit_with(thread, STACK_IN_TASK, &record.where, sizeof(record));
	streak->signature = record.where.signature;
	return record.run;
}

static __always_inline __u64 run_key(const struct streak *streak, __u64 address)
{
	return identity__mix(streak->key, (address >> page_shift) / WINDOW_PAGES);
}

/*
 * Adds the page to the streak's open run in its window, and returns that or 0. A page that comes
 * for the second time has been given back meanwhile, and needs a new run.
 */
static __always_inline __u32 join_run(struct paging *cpu, __u64 address)
{
	__u64 key = run_key(&cpu->streak, address);
	struct open_run *open = &cpu->open[key % NR_OPEN_RUNS];
	__u64 bit = address ? 1ULL << (address >> page_shift) % WINDOW_PAGES : open->taken + 1;

	if (open->key != key || !(bit & ~open->taken))
		return 0;
	open->taken |= bit;
	return open->run;
}

static __always_inline __u32 run_on_trust(struct paging *cpu, __u64 address)
{
	struct streak *streak = &cpu->streak;

	if (!address || !streak->trusted || streak->thread != (__u32)current->pid ||
	    streak->jiffies != bpf_jiffies64())
		return 0;
	streak->trusted--;
	return join_run(cpu, address);
}

static __always_inline __u32 run_by_stack(struct paging *cpu, struct thread *thread, __u64 address)
{
	__u64 jiffies = bpf_jiffies64(), key = signature__of(thread, KEY_FRAMES, jiffies / 16);
	struct streak *streak = &cpu->streak;
	__u32 run;

	if (key != streak->key || streak->thread != (__u32)current->pid)
		*streak = (struct streak){ current->pid, .key = key };
	streak->jiffies = jiffies;
	streak->trusted = MIN(streak->pages / TRUSTED_SHARE, WINDOW_PAGES);
	run = join_run(cpu, address);
	if (run)
		return run;
	run = begin_run(streak, thread, address);
	key = run_key(streak, address);
	cpu->open[key % NR_OPEN_RUNS] =
		(struct open_run){ key, 1ULL << (address >> page_shift) % WINDOW_PAGES, run };
	return run;
}

/* The stride keeps threads with neighbouring ids out of each other's cache lines. */
static __always_inline struct last_fault *fault_slot(__u32 id)
{
	__u32 index = id * 5 % NR_LAST_FAULTS;

	return bpf_map_lookup_elem(&last_faults, &index);
}

static __always_inline int on_fault(__u64 address, bool writes)
{
	__u32 id = current->pid;
	struct last_fault *last = writes ? fault_slot(id) : NULL;

	if (last)
		*last = (struct last_fault){ id, address >> page_shift << page_shift };
	return 0;
}

/* The address that the new page is for, or 0. */
static __always_inline __u64 take_fault(void)
{
	__u32 id = current->pid;
	struct last_fault *last = fault_slot(id);

	if (!last || last->thread != id)
		return 0;
	last->thread = 0;
	return last->address;
}

#ifdef USER_FAULT
SEC(USER_FAULT)
int BPF_PROG(on_user_fault, unsigned long address, struct pt_regs *regs, unsigned long error_code)
{
	return on_fault(address, error_code & FAULT_WRITE);
}

/* As when read() fills a new buffer. */
SEC(KERNEL_FAULT)
int BPF_PROG(on_kernel_fault, unsigned long address, struct pt_regs *regs, unsigned long error_code)
{
	return on_fault(address, error_code & FAULT_WRITE);
}
#else
#define FAULT_FLAG_WRITE 1

/* Where faults have no tracepoints. Those of the kernel pass here too. */
SEC("kprobe/handle_mm_fault")
int BPF_KPROBE(on_user_fault, void *area, unsigned long address, unsigned int flags)
{
	return on_fault(address, flags & FAULT_FLAG_WRITE);
}
#endif

/*
 * The kernel skips a program that is under way on the same CPU. What interrupts get and free is no
 * process's, but a kernel that can preempt a program then skips the pages of other tasks.
 */
static __always_inline void check_preemption(__u64 switches)
{
	if (preemptions() != switches)
		count(COUNT_PAGES_MISSED);
}

static __always_inline void note_block(struct thread *thread, const void *page, __u32 order)
{
	struct last_block *last = last_block__of(thread, current, true);

	if (last)
		*last = (struct last_block){ (__u64)page, order };
}

SEC("raw_tp/mm_page_alloc")
int BPF_PROG(on_page_alloc, void *page, unsigned int order, unsigned int flags)
{
	__u64 switches = preemptions();
	struct paging *cpu = page && flags & GFP_MOVABLE && !stopped ? this_cpu() : NULL;
	struct handover job = {};
	__u64 address;

	if (!cpu)
		return 0;
	address = take_fault();
	job.run = order ? 0 : run_on_trust(cpu, address);
	if (!job.run) {
		struct thread *thread = thread__current();

		if (!thread)
			return 0;
		if (order)
			note_block(thread, page, order);
		job.run = run_by_stack(cpu, thread, address);
	}
	job.batch = &cpu->added;
	cpu->streak.pages++;
	batch__send_if_full(job.batch);
	hand_over(&job, page, order);

	/* A first page may be the last for long. One that no write asked for may be a file's. */
	if (address && (order || cpu->streak.pages == 1))
		batch__send(job.batch);
	check_preemption(switches);
	return 0;
}

/* Where the kernel keeps it differs from version to version, but its tracepoint told. */
static __always_inline __u32 order_of(const void *page)
{
	struct last_block *last = last_block__of(thread__if_known(), current, false);

	if (!last || last->page != (__u64)page)
		return 0;
	last->page = 0;
	return last->order;
}

/* The kernel can drop a file's pages, so they are nobody's. Those of tmpfs do not pass here. */
SEC("raw_tp/mm_filemap_add_to_page_cache")
int BPF_PROG(on_file_page, void *page)
{
	struct paging *cpu = thread__if_known() ? this_cpu() : NULL;
	struct handover job = {};

	if (!cpu)
		return 0;
	job.batch = &cpu->added;
	hand_over(&job, page, order_of(page));
	return 0;
}

SEC("raw_tp/mm_migrate_pages_start")
int BPF_PROG(on_migration)
{
	__u32 id = current->pid;
	bool yes = true;

	bpf_map_update_elem(&migrators, &id, &yes, BPF_ANY);
	return 0;
}

SEC("raw_tp/mm_migrate_pages")
int BPF_PROG(on_migration_end)
{
	__u32 id = current->pid;

	bpf_map_delete_elem(&migrators, &id);
	return 0;
}

static __always_inline bool may_be_moving(void)
{
	__u32 id = current->pid;

	return current->flags & (PF_KTHREAD | PF_MEMALLOC) || bpf_map_lookup_elem(&migrators, &id);
}

SEC("raw_tp/mm_page_free")
int BPF_PROG(on_page_free, void *page, unsigned int order)
{
	__u64 switches = preemptions();
	struct paging *cpu = stopped ? NULL : this_cpu();
	struct handover job = {};

	if (!cpu)
		return 0;
	job.batch = &cpu->freed;
	job.detail = may_be_moving() ? PAGES_MAYBE_MOVED : 0;
	hand_over(&job, page, order);
	batch__send_if_full(job.batch);
	check_preemption(switches);
	return 0;
}
