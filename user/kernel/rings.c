// SPDX-License-Identifier: MIT
#include "kernel/rings.h"

#include <bpf/libbpf.h>
#include <sys/mman.h>

#include "base/alloc.h"
#include "base/error.h"

/* Positions are shared with the writers' CPUs, so they are exchanged only this often. */
#define RELEASE_BYTES (64 * 1024)

struct ring {
	u64 *consumed;
	const u64 *produced;
	const u8 *data; /* mapped twice in a row, so that no record wraps */
	size_t size;
	u64 at, end;
	const struct record *head; /* NULL if the ring has nothing before `end` */
	u32 head_size;
	u32 bundled; /* bytes of the bundle at `at` that have been passed */
	bool in_bundle;
};

struct rings {
	struct ring all[1 + NR_BUSY_RINGS]; /* the quiet one first, which wins a tie */
	size_t count;
};

struct bpf_map *rings__busy_map(const struct bpf_object *object, int index)
{
	cleanup(free) char *name = xasprintf("busy_ring%d", index);

	return bpf_object__find_map_by_name(object, name);
}

static int add_ring(struct rings *rings, const struct bpf_map *map)
{
	size_t page = getpagesize(), size = bpf_map__max_entries(map);
	int fd = bpf_map__fd(map);
	void *consumer = mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	u8 *producer = mmap(NULL, page + 2 * size, PROT_READ, MAP_SHARED, fd, (off_t)page);

	if (consumer == MAP_FAILED || producer == MAP_FAILED) {
		int err = fail_errno("cannot map a ring buffer");

		if (consumer != MAP_FAILED)
			munmap(consumer, page);
		return err;
	}
	rings->all[rings->count++] = (struct ring){
		.consumed = consumer,
		.produced = (void *)producer,
		.data = producer + page,
		.size = size,
	};
	return 0;
}

int rings__open(const struct bpf_object *object, struct rings **rings)
{
	int err;

	*rings = xnew(struct rings);
	err = add_ring(*rings, bpf_object__find_map_by_name(object, "quiet_ring"));
	for (int i = 0; !err && i < MIN(libbpf_num_possible_cpus(), NR_BUSY_RINGS); i++)
		err = add_ring(*rings, rings__busy_map(object, i));
	return err;
}

void rings__free(struct rings *rings)
{
	for (struct ring *ring = rings->all; ring < rings->all + rings->count; ring++) {
		munmap(ring->consumed, getpagesize());
		munmap((void *)ring->produced, getpagesize() + 2 * ring->size);
	}
	free(rings);
}

static void pass(struct ring *ring, u32 size)
{
	ring->bundled = 0;
	ring->at += roundup(BPF_RINGBUF_HDR_SZ + size, 8);
	if (ring->at - *ring->consumed >= MIN(RELEASE_BYTES, ring->size / 8))
		__atomic_store_n(ring->consumed, ring->at, __ATOMIC_RELEASE);
}

/* False once it has none left. */
static bool step_into_bundle(struct ring *ring)
{
	u32 offset = sizeof(struct record) + ring->bundled;

	if (offset >= ring->head_size)
		return false;
	ring->head = (const void *)((const u8 *)ring->head + offset);
	ring->head_size = BUNDLED_SIZE;
	ring->in_bundle = true;
	return true;
}

/* Sets `head`. False if the next record is reserved, but not yet written. */
static bool look_ahead(struct ring *ring)
{
	ring->in_bundle = false;
	for (ring->head = NULL; ring->at < ring->end;) {
		const u8 *start = ring->data + (ring->at & (ring->size - 1));
		u32 header = __atomic_load_n((const u32 *)start, __ATOMIC_ACQUIRE);

		if (header & BPF_RINGBUF_BUSY_BIT)
			return false;
		if (!(header & BPF_RINGBUF_DISCARD_BIT)) {
			ring->head = (const void *)(start + BPF_RINGBUF_HDR_SZ);
			ring->head_size = header;
			if (ring->head->kind != RECORD_BUNDLE || step_into_bundle(ring))
				break;
			ring->head = NULL;
		}
		pass(ring, header & ~BPF_RINGBUF_DISCARD_BIT);
	}
	return true;
}

static struct ring *earliest(struct rings *rings)
{
	struct ring *best = NULL;

	for (struct ring *ring = rings->all; ring < rings->all + rings->count; ring++)
		if (ring->head && (!best || ring->head->ts < best->head->ts))
			best = ring;
	return best;
}

int rings__read(struct rings *rings, u64 limit, record_fn fn, void *context)
{
	bool flowing = true;
	struct ring *ring;
	int err = 0;

	for (ring = rings->all; ring < rings->all + rings->count; ring++) {
		ring->end = __atomic_load_n(ring->produced, __ATOMIC_ACQUIRE);
		flowing = look_ahead(ring) && flowing;
	}
	while (flowing && !err && (ring = earliest(rings)) && ring->head->ts <= limit) {
		err = fn(context, ring->head, ring->head_size);
		if (ring->in_bundle)
			ring->bundled += BUNDLED_SIZE;
		else
			pass(ring, ring->head_size);
		flowing = look_ahead(ring);
	}
	for (ring = rings->all; ring < rings->all + rings->count; ring++)
		__atomic_store_n(ring->consumed, ring->at, __ATOMIC_RELEASE);
	return err ?: flowing;
}
