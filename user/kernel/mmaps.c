// SPDX-License-Identifier: MIT
#include "kernel/mmaps.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <linux/perf_event.h>
#include <sys/sysmacros.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/reader.h"
#include "kernel/cpus.h"

#define RING_PAGES 32
#define HISTORY_NS NS_PER_SEC

struct mmaps {
	int map; /* libbpf's reader wants one to put its events in */
	struct perf_buffer *rings;
	VEC(struct map_change) queue; /* in order of time */
	size_t next;		      /* those before it are history */
	u64 drained_ts;
	u64 cpus, cpus_due_ns; /* those that the rings were opened for */
};

static bool parse_mapping(struct reader *body, struct mapping *mapping)
{
	const char *path;
	u32 major_number;

	mapping->start = reader__u64(body);
	mapping->end = mapping->start + reader__u64(body);
	mapping->offset = reader__u64(body);
	major_number = reader__u32(body);
	mapping->id.device = makedev(major_number, reader__u32(body));
	mapping->id.inode = reader__u64(body);
	reader__bytes(body, sizeof(u64) + 2 * sizeof(u32)); /* generation, protection, flags */
	path = reader__string(body);
	if (!mapping->id.inode && strcmp(path, "[vdso]") != 0)
		return false;
	mapping__set_path(mapping, path);
	return true;
}

static bool parse(const struct perf_event_header *header, struct map_change *change)
{
	struct reader record = reader__of(header + 1, header->size - sizeof(*header));
	struct reader body = reader__slice(&record, reader__left(&record) - sizeof(u64));

	*change = (struct map_change){ .ts = reader__u64(&record), .kind = MAP_CHANGE_LOST };
	if (header->type == PERF_RECORD_LOST)
		return true;
	change->pid = reader__u32(&body); /* 0 outside the tracer's namespace */
	reader__bytes(&body, sizeof(u32));
	if (header->type == PERF_RECORD_COMM) {
		change->kind = MAP_CHANGE_EXEC;
		return change->pid && header->misc & PERF_RECORD_MISC_COMM_EXEC;
	}
	change->kind = MAP_CHANGE_ADD;
	return header->type == PERF_RECORD_MMAP2 && change->pid &&
	       parse_mapping(&body, &change->mapping);
}

static enum bpf_perf_event_ret receive(void *context, int cpu, struct perf_event_header *header)
{
	struct mmaps *mmaps = context;
	struct map_change change;

	if (parse(header, &change))
		vec__push(&mmaps->queue, change);
	return LIBBPF_PERF_EVENT_CONT;
}

/* libbpf leaves out the CPUs that are offline. */
static struct perf_buffer *open_rings(struct mmaps *mmaps)
{
	struct perf_event_attr request = {
		.size = sizeof(request),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.mmap = 1,
		.mmap2 = 1,
		.comm = 1,
		.comm_exec = 1,
		.sample_id_all = 1,
		.sample_type = PERF_SAMPLE_TIME,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
	};
	u64 cpus = cpus__stays();
	struct perf_buffer *rings =
		perf_buffer__new_raw(mmaps->map, RING_PAGES, &request, receive, mmaps, NULL);

	if (rings)
		mmaps->cpus = cpus;
	return rings;
}

int mmaps__open(struct mmaps **result)
{
	cleanup(mmaps__free) struct mmaps *mmaps = xnew(struct mmaps);

	mmaps->map = bpf_map_create(BPF_MAP_TYPE_PERF_EVENT_ARRAY, "mmaps", sizeof(u32),
				    sizeof(u32), libbpf_num_possible_cpus(), NULL);
	mmaps->rings = mmaps->map < 0 ? NULL : open_rings(mmaps);
	if (!mmaps->rings)
		return fail_errno("cannot follow the loading of libraries through perf events");
	*result = take(mmaps);
	return 0;
}

void mmaps__free(struct mmaps *mmaps)
{
	if (!mmaps)
		return;
	perf_buffer__free(mmaps->rings);
	close_guard(&mmaps->map);
	vec__for_each(&mmaps->queue, change)
		free(change->mapping.path);
	vec__free(&mmaps->queue);
	free(mmaps);
}

static int compare_times(const void *left, const void *right)
{
	const struct map_change *a = left, *b = right;

	return COMPARE(a->ts, b->ts);
}

static void forget_before(struct mmaps *mmaps, u64 ts)
{
	struct map_change *changes = mmaps->queue.items;
	size_t old = 0;

	while (old < mmaps->next && changes[old].ts < ts)
		free(changes[old++].mapping.path);
	mmaps->queue.len -= old;
	mmaps->next -= old;
	if (old)
		memmove(changes, changes + old, mmaps->queue.len * sizeof(*changes));
}

/* What was mapped on a new CPU until now has gone unseen. */
static void follow_cpus(struct mmaps *mmaps)
{
	struct perf_buffer *rings;

	mmaps->cpus_due_ns = mmaps->drained_ts + CPUS_PERIOD_NS;
	rings = cpus__stays() != mmaps->cpus ? open_rings(mmaps) : NULL;
	if (!rings)
		return;
	perf_buffer__consume(mmaps->rings);
	perf_buffer__free(mmaps->rings);
	mmaps->rings = rings;
	vec__push(&mmaps->queue, (struct map_change){ MAP_CHANGE_LOST, .ts = clock__now() });
}

static void drain(struct mmaps *mmaps)
{
	mmaps->drained_ts = clock__now();
	if (mmaps->drained_ts >= mmaps->cpus_due_ns)
		follow_cpus(mmaps);
	perf_buffer__consume(mmaps->rings);
	if (mmaps->next < mmaps->queue.len)
		qsort(mmaps->queue.items + mmaps->next, mmaps->queue.len - mmaps->next,
		      sizeof(*mmaps->queue.items), compare_times);
}

const struct map_change *mmaps__next(struct mmaps *mmaps, u64 ts)
{
	if (ts > mmaps->drained_ts) {
		forget_before(mmaps, ts - HISTORY_NS);
		drain(mmaps);
	}
	if (mmaps->next == mmaps->queue.len || mmaps->queue.items[mmaps->next].ts >= ts)
		return NULL;
	return &mmaps->queue.items[mmaps->next++];
}

const struct map_change *mmaps__past(const struct mmaps *mmaps, size_t index)
{
	return index < mmaps->next ? &mmaps->queue.items[index] : NULL;
}
