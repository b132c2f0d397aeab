// SPDX-License-Identifier: MIT
#include "sources/memory/watching.h"

int watching__set(struct watching *watching, struct watchpoint_set **set, u64 address)
{
	struct watchpoint point = { address, sizeof(u64), .by_kernel = true };
	const struct known_image *image = watching->image;
	int err = *set ? watchpoints__move(watching->all, *set, &point, 1)
		       : watchpoints__set(watching->all, image->python.pid, image->number, &point,
					  1, set);

	if (err)
		watching__remove(watching, set);
	if (!err || err == -ESRCH || watching->refused)
		return 0;
	watching->refused = true;
	return image__note(
		watching->stream, image,
		"no hardware watchpoint could be set, so pages are charged to their first user");
}

void watching__remove(struct watching *watching, struct watchpoint_set **set)
{
	if (*set)
		watchpoints__remove(watching->all, take(*set));
}
