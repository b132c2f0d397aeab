// SPDX-License-Identifier: MIT
#include "python/plan/hooks.h"

#include "base/alloc.h"
#include "elf/sites.h"

int hooks__find(int fd, enum hook hook, offset_list *offsets)
{
	cleanup(elf_file__free) struct elf_file *elf = NULL;
	scoped(vec__release) address_vec found = {};
	int err = elf_file__open(fd, &elf);

	if (!err)
		err = hook == HOOK_FORK ? elf_file__fork_sites(elf, &found)
					: elf_file__loader_sites(elf, &found);
	vec__for_each(&found, offset)
		vec__push(offsets, *offset);
	return err;
}

char *hooks__loader_path(int fd)
{
	cleanup(elf_file__free) struct elf_file *elf = NULL;
	const char *path = elf_file__open(fd, &elf) ? NULL : elf_file__interp(elf);

	return path ? xstrdup(path) : NULL;
}
