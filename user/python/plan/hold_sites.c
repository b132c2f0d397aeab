// SPDX-License-Identifier: MIT
#include "python/plan/hold_sites.h"

#include "base/alloc.h"
#include "elf/sites.h"

static int add_entry(struct elf_file *elf, const char *name, address_vec *found)
{
	u64 address = elf_file__symbol_address(elf, name), offset;
	int err = address ? elf_file__entry_site(elf, address, &offset) : -ENOENT;

	if (!err)
		vec__push(found, offset);
	return err;
}

static int find(struct elf_file *elf, enum hold_site kind, address_vec *found)
{
	switch (kind) {
	case HOLD_AT_FORK:
		return elf_file__fork_sites(elf, found);
	case HOLD_AT_LOADER:
		return elf_file__loader_sites(elf, found);
	default:
		return add_entry(elf, kind == HOLD_AT_PRCTL ? "prctl" : "syscall", found);
	}
}

int hold_sites__find(int fd, enum hold_site kind, offset_list *offsets)
{
	cleanup(elf_file__free) struct elf_file *elf = NULL;
	scoped(vec__release) address_vec found = {};
	int err = elf_file__open(fd, &elf) ?: find(elf, kind, &found);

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
