// SPDX-License-Identifier: MIT
#include "proc/regions.h"

#include <inttypes.h>

#include "proc/proc.h"

static void add(region_list *regions, const char *line)
{
	u64 start, end, inode;

	/* NOLINTNEXTLINE(cert-err34-c): the kernel wrote these numbers */
	if (sscanf(line, "%" SCNx64 "-%" SCNx64 " rw-p %*x %*s %" SCNu64, &start, &end, &inode) !=
	    3)
		return;
	if (regions->len && vec__last(regions)->end == start &&
	    vec__last(regions)->anonymous == !inode)
		vec__last(regions)->end = end;
	else
		vec__push(regions, (struct region){ start, end, !inode });
}

int regions__read(u32 tid, region_list *regions)
{
	scoped(strbuf__free) struct strbuf maps = {};
	int err = proc__read(tid, "maps", &maps);

	for (char *rest = maps.data; !err && rest;)
		add(regions, strsep(&rest, "\n"));
	return err;
}

const struct region *regions__find(const region_list *regions, u64 address, u64 size)
{
	size_t index = vec__count_while(regions, each, each->start <= address);
	const struct region *region = index ? &regions->items[index - 1] : NULL;

	return region && address < region->end && size <= region->end - address ? region : NULL;
}
