// SPDX-License-Identifier: MIT
#include "kernel/maps.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>

#include "base/alloc.h"
#include "base/error.h"

/* A batch must hold a whole bucket. */
#define BATCH 128

int bpf_map__visit(const struct bpf_map *map, entry_fn fn, void *context)
{
	size_t key_size = bpf_map__key_size(map), value_size = bpf_map__value_size(map);
	cleanup(free) u8 *keys = xcalloc(BATCH, key_size);
	cleanup(free) u8 *values = xcalloc(BATCH, value_size);
	int fd = bpf_map__fd(map), err = 0;
	u32 cursor = 0;

	while (!err) {
		u32 count = BATCH;

		err = bpf_map_lookup_batch(fd, &cursor, &cursor, keys, values, &count, NULL);
		if (err && err != -ENOENT)
			return fail_errno("cannot read the BPF map %s", bpf_map__name(map));
		for (size_t i = 0; i < count; i++)
			if (fn(context, keys + i * key_size, values + i * value_size))
				bpf_map_delete_elem(fd, keys + i * key_size);
	}
	return 0;
}
