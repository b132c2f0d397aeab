// SPDX-License-Identifier: MIT
#include "python/remote.h"

#include <string.h>
#include <sys/uio.h>

#include "base/alloc.h"
#include "base/error.h"
#include "proc/proc.h"

#define PAGE	 4096
#define NR_PAGES 61

/* In reads of a page that is at hand. All of it takes a few tenths of a second. */
#define BUDGET	   16000000
#define FETCH_COST 100

struct remote_pages {
	u64 numbers[NR_PAGES]; /* 0 for none, as that page is never mapped */
	u8 data[NR_PAGES][PAGE];
};

struct remote remote__open(const struct py_process *process)
{
	const struct plan *plan = process->interpreter->plan;
	struct remote remote = {
		.pid = process->pid,
		.tid = process->pid,
		.bias = process->bias,
		.plan = plan,
		.layout = &plan->layout,
		.offsets = &plan->offsets,
		.pages = xreallocarray(NULL, 1, sizeof(struct remote_pages)),
	};

	remote__refresh(&remote);
	return remote;
}

void remote__close(struct remote *remote)
{
	free(remote->pages);
}

void remote__refresh(struct remote *remote)
{
	memset(remote->pages->numbers, 0, sizeof(remote->pages->numbers));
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
	struct iovec to = { page, PAGE };
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): an address in another process */
	struct iovec from = { (void *)(number * PAGE), PAGE };
	ssize_t size = process_vm_readv((pid_t)remote->tid, &to, 1, &from, 1, 0);

	/* A main thread that has exited has no memory any more, though its process lives on. */
	if (size < 0 && errno == ESRCH) {
		remote->tid = proc__live_thread(remote->pid);
		size = process_vm_readv((pid_t)remote->tid, &to, 1, &from, 1, 0);
	}
	if (size < 0 && errno != EFAULT)
		remote->denied = errno == ESRCH ? -ESRCH : -EPERM;
	remote->budget -= FETCH_COST;
	return size == PAGE;
}

static const u8 *page_at(struct remote *remote, u64 number)
{
	struct remote_pages *pages = remote->pages;
	size_t slot = number % NR_PAGES;

	if (!number || remote->denied || --remote->budget < 0)
		return NULL;
	if (pages->numbers[slot] != number)
		pages->numbers[slot] = fetch(remote, number, pages->data[slot]) ? number : 0;
	return pages->numbers[slot] ? pages->data[slot] : NULL;
}

bool remote__read(struct remote *remote, u64 address, void *out, size_t size)
{
	for (size_t i = 0; i < remote->nr_copies; i++) {
		const struct remote_copy *copy = &remote->copies[i];
		u64 start = address - copy->address;

		if (start < copy->size && size <= copy->size - start) {
			memcpy(out, copy->bytes + start, size);
			return true;
		}
	}
	for (size_t done = 0; done < size;) {
		const u8 *page = page_at(remote, (address + done) / PAGE);
		size_t start = (address + done) % PAGE;
		size_t part = MIN(size - done, PAGE - start);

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
	u64 value = 0;

	if (base && offset != ABSENT)
		remote__read(remote, base + offset, &value, size);
	return value;
}
