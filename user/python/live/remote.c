// SPDX-License-Identifier: MIT
#include "python/live/remote.h"

#include <sys/uio.h>

#include "arch/arch.h"
#include "base/alloc.h"
#include "base/error.h"
#include "proc/proc.h"

/* Each frame of a walk needs the same few pages, and they must not push one another out. */
#define NR_SETS	       13
#define NR_SETS_OF_ALL 509
#define NR_WAYS	       8

/* In reads of a page that is at hand. All of it takes a few tenths of a second. */
#define BUDGET	   16000000
#define FETCH_COST 100

struct page_set {
	u64 numbers[NR_WAYS]; /* 0 for none, as that page is never mapped */
	u32 fetches;
	u8 data[NR_WAYS][ARCH_MIN_PAGE_SIZE];
};

static struct remote open_with(const struct py_process *process, u32 nr_sets)
{
	const struct plan *plan = process->interpreter->plan;
	struct remote remote = {
		.pid = process->pid,
		.tid = process->pid,
		.bias = process->bias,
		.plan = plan,
		.layout = &plan->layout,
		.offsets = &plan->offsets,
		.memory = -1,
		.sets = xreallocarray(NULL, nr_sets, sizeof(struct page_set)),
		.nr_sets = nr_sets,
	};

	remote__refresh(&remote);
	return remote;
}

struct remote remote__open(const struct py_process *process)
{
	return open_with(process, NR_SETS);
}

struct remote remote__open_for_all(const struct py_process *process)
{
	struct remote remote = open_with(process, NR_SETS_OF_ALL);

	remote.tid = proc__live_thread(remote.pid);
	remote.memory = proc__open(remote.tid, "mem");
	if (remote.memory < 0)
		remote.denied = remote.memory == -EACCES ? -EPERM : -ESRCH;
	return remote;
}

void remote__close(struct remote *remote)
{
	close_guard(&remote->memory);
	free(remote->sets);
}

void remote__refresh(struct remote *remote)
{
	for (u32 i = 0; i < remote->nr_sets; i++)
		memset(&remote->sets[i], 0, offsetof(struct page_set, data));
	remote__renew_budget(remote);
}

void remote__renew_budget(struct remote *remote)
{
	remote->budget = BUDGET;
}

int remote__check(const struct remote *remote)
{
	if (remote->denied == -ESRCH)
		return fail(-ESRCH, "process %u has exited", remote->pid);
	if (remote->denied) {
		error__set("no permission to read the memory of process %u", remote->pid);
		error__remedy("run as root, or with CAP_SYS_PTRACE");
	}
	return remote->denied;
}

static bool fetch(struct remote *remote, u64 number, void *page)
{
	struct iovec to = { page, ARCH_MIN_PAGE_SIZE };
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): an address in another process */
	struct iovec from = { (void *)(number * ARCH_MIN_PAGE_SIZE), ARCH_MIN_PAGE_SIZE };
	ssize_t size = process_vm_readv((pid_t)remote->tid, &to, 1, &from, 1, 0);

	/* A main thread that has exited has no memory any more, though its process lives on. */
	if (size < 0 && errno == ESRCH) {
		remote->tid = proc__live_thread(remote->pid);
		size = process_vm_readv((pid_t)remote->tid, &to, 1, &from, 1, 0);
	}
	if (size < 0 && errno != EFAULT)
		remote->denied = errno == ESRCH ? -ESRCH : -EPERM;
	remote->budget -= FETCH_COST;
	return size == ARCH_MIN_PAGE_SIZE;
}

static bool fetch_from_file(struct remote *remote, u64 number, void *page)
{
	ssize_t size = pread(remote->memory, page, ARCH_MIN_PAGE_SIZE,
			     (off_t)(number * ARCH_MIN_PAGE_SIZE));

	if (!size)
		remote->denied = -ESRCH;
	return size == ARCH_MIN_PAGE_SIZE;
}

static const u8 *page_at(struct remote *remote, u64 number)
{
	struct page_set *set = &remote->sets[(u32)number % remote->nr_sets];
	u8(*data)[ARCH_MIN_PAGE_SIZE] = set->data;
	u32 way;

	if (!number || remote->denied || --remote->budget < 0)
		return NULL;
	for (way = 0; way < NR_WAYS; way++)
		if (set->numbers[way] == number)
			return data[way];
	way = set->fetches++ % NR_WAYS;
	set->numbers[way] =
		(remote->memory < 0 ? fetch : fetch_from_file)(remote, number, data[way]) ? number
											  : 0;
	return set->numbers[way] ? data[way] : NULL;
}

bool remote__read(struct remote *remote, u64 address, void *out, size_t size)
{
	for (size_t done = 0; done < size;) {
		const u8 *page = page_at(remote, (address + done) / ARCH_MIN_PAGE_SIZE);
		size_t start = (address + done) % ARCH_MIN_PAGE_SIZE;
		size_t part = MIN(size - done, ARCH_MIN_PAGE_SIZE - start);

		if (!page) {
			memset(out, 0, size);
			return false;
		}
		memcpy((u8 *)out + done, page + start, part);
		done += part;
	}
	return true;
}

u64 remote__uint(struct remote *remote, u64 base, u32 offset, size_t size)
{
	u64 value = 0, address = base + offset, start = address % ARCH_MIN_PAGE_SIZE;
	const u8 *page;

	if (!base || offset == ABSENT)
		return 0;
	if (start + sizeof(value) > ARCH_MIN_PAGE_SIZE) {
		remote__read(remote, address, &value, size);
		return value;
	}
	/* A copy of a fixed size is a single load, and a census does tens for each object. */
	page = page_at(remote, address / ARCH_MIN_PAGE_SIZE);
	if (page)
		memcpy(&value, page + start, sizeof(value));
	return value & UINT64_MAX >> 8 * (sizeof(value) - size);
}
