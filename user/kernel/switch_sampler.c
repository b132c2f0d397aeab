// SPDX-License-Identifier: MIT
#include "kernel/switch_sampler.h"

#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "arch/unwind.h"

/* The header's page, and one of samples. */
#define RING_SIZE ((size_t)2 * ARCH_PAGE_SIZE)

/* The words of a sample. */
enum {
	SAMPLE_HEADER,
	SAMPLE_ABI,
	SAMPLE_REGISTERS,
	SAMPLE_WORDS = SAMPLE_REGISTERS + NR_SAMPLED_REGISTERS
};

/* Written backwards and mapped read-only, a ring always has its newest sample at its head. */
int switch_sampler__open(struct switch_sampler *sampler, u32 tid)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CONTEXT_SWITCHES,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_REGS_USER,
		.sample_regs_user = arch__sampled_registers(),
		.write_backward = true,
	};
	cleanup(close) int fd =
		(int)syscall(SYS_perf_event_open, &attr, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
	void *ring = fd < 0 ? MAP_FAILED : mmap(NULL, RING_SIZE, PROT_READ, MAP_SHARED, fd, 0);

	if (ring == MAP_FAILED)
		return -errno;
	sampler->ring = ring;
	return 0;
}

bool switch_sampler__read(const struct switch_sampler *sampler, struct registers *registers)
{
	const struct perf_event_mmap_page *header = sampler->ring;
	const u64 *data = (const u64 *)((const char *)sampler->ring + ARCH_PAGE_SIZE);
	u64 head = __atomic_load_n(&header->data_head, __ATOMIC_ACQUIRE), words[SAMPLE_WORDS];

	for (size_t i = 0; i < SAMPLE_WORDS; i++)
		words[i] = data[(head / sizeof(u64) + i) % (ARCH_PAGE_SIZE / sizeof(u64))];
	*registers = registers__of_sample(words + SAMPLE_REGISTERS);
	return head && (u32)words[SAMPLE_HEADER] == PERF_RECORD_SAMPLE &&
	       words[SAMPLE_ABI] == PERF_SAMPLE_REGS_ABI_64;
}

void switch_sampler__close(struct switch_sampler *sampler)
{
	if (sampler->ring)
		munmap(sampler->ring, RING_SIZE);
	sampler->ring = NULL;
}
