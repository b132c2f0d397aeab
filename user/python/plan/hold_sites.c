// SPDX-License-Identifier: MIT
#include "python/plan/hold_sites.h"

#include "base/alloc.h"
#include "elf/sites.h"

int hold_sites__find(int fd, enum hold_site kind, offset_list *offsets)
{
	cleanup(elf_file__free) struct elf_file *elf = NULL;
	scoped(vec__release) address_vec found = {};
	int err = elf_file__open(fd, &elf);

	if (!err)
		err = kind == HOLD_AT_FORK ? elf_file__fork_sites(elf, &found)
					   : elf_file__loader_sites(elf, &found);
	vec__for_each(&found, offset)
		vec__push(offsets, *offset);
	return err;
}

char *hold_sites__loader_path(int fd)
{
	cleanup(elf_file__free) struct elf_file *elf = NULL;
	const char *path = elf_file__open(fd, &elf) ? NULL : elf_file__interp(elf);

	return path ? xstrdup(path) : NULL;
}
