// SPDX-License-Identifier: MIT
/* Any bytes, as an ELF file, through everything that looks for probe sites in one. */
#include <sys/mman.h>

#include "elf/sites.h"
#include "python/plan/plan.h"

#define MAX_FUNCTIONS 8

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

static void plan_interpreter(struct elf_file *elf, size_t size)
{
	cleanup(plan__free) struct plan *plan = NULL;

	if (plan__make(elf, SOURCE_NONE, &plan))
		return;
	if ((plan->source == SOURCE_NONE) != !plan->sites.len)
		abort();
	vec__for_each(&plan->sites, site)
		if (site->offset >= size || site->semaphore >= size ||
		    !elf_file__is_code(elf, site->address))
			abort();
}

static void plan_native_code(struct elf_file *elf, size_t size)
{
	scoped(vec__release) address_vec offsets = {};
	struct elf_symbol symbol;
	size_t cursor = 0;

	elf_file__interp(elf);
	elf_file__fork_sites(elf, &offsets);
	elf_file__loader_sites(elf, &offsets);
	for (int i = 0; i < MAX_FUNCTIONS && elf_file__next_symbol(elf, &cursor, &symbol); i++)
		elf_file__exit_sites(elf, symbol.address, &offsets);
	vec__for_each(&offsets, offset)
		if (*offset >= size)
			abort();
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	cleanup(close) int fd = memfd_create("elf", MFD_CLOEXEC);
	cleanup(elf_file__free) struct elf_file *elf = NULL;

	if (write(fd, data, size) != (ssize_t)size)
		abort();
	if (!elf_file__open(fd, &elf)) {
		plan_interpreter(elf, size);
		plan_native_code(elf, size);
	}
	return 0;
}
