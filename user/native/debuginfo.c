// SPDX-License-Identifier: MIT
#include "native/debuginfo.h"

#include <elfutils/libdwelf.h>
#include <zlib.h>

#include "base/alloc.h"
#include "base/strbuf.h"

#define DEBUG_ROOT	 "/usr/lib/debug"
#define MAX_BUILD_ID	 64
#define MAX_CHECKED_SIZE (INT64_C(1) << 30)

/* What the right file is known by: its build id or, without one, its checksum. */
struct wanted {
	const u8 *build_id;
	ssize_t build_id_size;
	GElf_Word checksum;
};

static bool has_build_id(int fd, const struct wanted *wanted)
{
	cleanup(elf_end) Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
	const void *build_id;

	return elf && dwelf_elf_gnu_build_id(elf, &build_id) == wanted->build_id_size &&
	       !memcmp(build_id, wanted->build_id, wanted->build_id_size);
}

static bool has_checksum(int fd, const struct wanted *wanted)
{
	uLong checksum = 0;
	u8 block[16384];

	for (off_t offset = 0; offset < MAX_CHECKED_SIZE;) {
		ssize_t size = pread(fd, block, sizeof(block), offset);

		if (size <= 0)
			return checksum == wanted->checksum;
		checksum = crc32(checksum, block, size);
		offset += size;
	}
	return false;
}

/* Takes the path. */
static struct elf_file *try(const struct wanted *wanted, const struct file_source *files,
			    char *path)
{
	cleanup(close) int fd = files->open(files->context, path);
	cleanup(elf_file__free) struct elf_file *elf = NULL;

	free(path);
	if (fd < 0 || elf_file__open(fd, &elf))
		return NULL;
	if (wanted->build_id ? has_build_id(fd, wanted) : has_checksum(fd, wanted))
		return take(elf);
	return NULL;
}

static char *build_id_path(const struct wanted *wanted)
{
	struct strbuf path = {};

	strbuf__printf(&path, DEBUG_ROOT "/.build-id/%02x/", wanted->build_id[0]);
	for (ssize_t i = 1; i < wanted->build_id_size; i++)
		strbuf__printf(&path, "%02x", wanted->build_id[i]);
	strbuf__puts(&path, ".debug");
	return strbuf__detach(&path);
}

struct elf_file *debuginfo__find(Elf *stripped, const char *path, const struct file_source *files)
{
	int folder = (int)(basename(path) - path);
	struct elf_file *found = NULL;
	struct wanted wanted = {};
	const void *build_id;
	const char *link;

	wanted.build_id_size = dwelf_elf_gnu_build_id(stripped, &build_id);
	if (wanted.build_id_size > 0 && wanted.build_id_size <= MAX_BUILD_ID) {
		wanted.build_id = build_id;
		found = try(&wanted, files, build_id_path(&wanted));
	}
	link = dwelf_elf_gnu_debuglink(stripped, &wanted.checksum);
	if (found || !link || strchr(link, '/'))
		return found;
	return try(&wanted, files, xasprintf("%.*s.debug/%s", folder, path, link))
		       ?: try(&wanted, files, xasprintf(DEBUG_ROOT "%.*s%s", folder, path, link))
		       ?: try(&wanted, files, xasprintf("%.*s%s", folder, path, link));
}
