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

int hold_sites__find(int fd, enum hold_site kind, address_vec *offsets)
{
	cleanup(elf_file__free) struct elf_file *elf = NULL;
	int err = elf_file__open(fd, &elf);

	if (err)
		return err;
	if (kind == HOLD_AT_FORK)
		return elf_file__fork_sites(elf, offsets);
	if (kind == HOLD_AT_LOADER)
		return elf_file__loader_sites(elf, offsets);
	return add_entry(elf, kind == HOLD_AT_PRCTL ? "prctl" : "syscall", offsets);
}

char *hold_sites__loader_path(int fd)
{
	cleanup(elf_file__free) struct elf_file *elf = NULL;
	const char *path = elf_file__open(fd, &elf) ? NULL : elf_file__interp(elf);

	return path ? xstrdup(path) : NULL;
}
