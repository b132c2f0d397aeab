// SPDX-License-Identifier: MIT
#include "proc/maps.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/openat2.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>

#include "base/alloc.h"
#include "base/error.h"
#include "base/text.h"
#include "proc/proc.h"

#define DELETED " (deleted)"

/* Reads a number, and passes the one character that ends it. */
static u64 next_number(char **at, int base)
{
	u64 number = strtoull(*at, at, base);

	*at += **at != '\0';
	return number;
}

/* "start-end rwxp offset major:minor inode path". The path still points into the line. */
static bool parse_line(char *at, struct mapping *mapping)
{
	bool executable;
	u32 major_number;

	*mapping = (struct mapping){ .start = next_number(&at, 16) };
	mapping->end = next_number(&at, 16);
	if (strlen(at) < strlen("rwxp "))
		return false;
	executable = at[2] == 'x';
	at += strlen("rwxp ");
	mapping->offset = next_number(&at, 16);
	major_number = next_number(&at, 16);
	mapping->id.device = makedev(major_number, next_number(&at, 16));
	mapping->id.inode = next_number(&at, 10);
	mapping->path = at + strspn(at, " ");
	return executable && mapping->id.inode && mapping->path[0] == '/';
}

void mapping__set_path(struct mapping *mapping, const char *listed)
{
	char *path = xstrdup(listed);

	mapping->deleted = text__ends_with(path, DELETED);
	if (mapping->deleted)
		path[strlen(path) - strlen(DELETED)] = '\0';
	for (char *at = path; (at = strstr(at, "\\012")); at++) {
		*at = '\n';
		memmove(at + 1, at + 4, strlen(at + 4) + 1);
	}
	mapping->path = path;
}

static char *map_files_path(u32 tid, const struct mapping *mapping)
{
	return xasprintf("/proc/%u/map_files/%" PRIx64 "-%" PRIx64, tid, mapping->start,
			 mapping->end);
}

/* The maps file gives all subvolumes of a btrfs one device, though their inode numbers clash. */
static void refine_id(u32 tid, struct mapping *mapping)
{
	cleanup(free) char *path = map_files_path(tid, mapping);
	struct statx file;

	if (!statx(AT_FDCWD, path, AT_STATX_DONT_SYNC, STATX_INO, &file))
		mapping->id = (struct file_id){ makedev(file.stx_dev_major, file.stx_dev_minor),
						file.stx_ino };
}

int maps__read(u32 pid, mapping_list *maps)
{
	scoped(strbuf__free) struct strbuf text = {};
	u32 tid = proc__live_thread(pid);
	int err = proc__read(tid, "maps", &text);

	if (err)
		return err;
	for (char *rest = text.data, *line; (line = strsep(&rest, "\n"));) {
		struct mapping mapping;

		if (!parse_line(line, &mapping))
			continue;
		mapping__set_path(&mapping, mapping.path);
		if (!major(mapping.id.device))
			refine_id(tid, &mapping);
		vec__push(maps, mapping);
	}
	return 0;
}

void maps__free(mapping_list *maps)
{
	vec__for_each(maps, mapping)
		free(mapping->path);
	vec__free(maps);
}

/* Consumes an O_PATH descriptor. Opening a device or a FIFO could block, or have an effect. */
static int open_regular(int handle)
{
	cleanup(close) int guarded = handle;
	char path[sizeof("/proc/self/fd/-2147483648")];
	struct stat file;

	if (guarded < 0 || fstat(guarded, &file))
		return -1;
	if (!S_ISREG(file.st_mode)) {
		errno = EINVAL;
		return -1;
	}
	snprintf(path, sizeof(path), "/proc/self/fd/%d", guarded);
	/* Without O_NONBLOCK, the file's owner could hold the open up with a lease. */
	return open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
}

static int open_path(const char *path)
{
	return open_regular(open(path, O_PATH | O_CLOEXEC));
}

static int open_below(int root, const char *path)
{
	struct open_how how = {
		.flags = O_PATH | O_CLOEXEC,
		.resolve = RESOLVE_NO_MAGICLINKS | (root == AT_FDCWD ? 0 : RESOLVE_IN_ROOT),
	};

	return open_regular((int)syscall(SYS_openat2, root, path, &how, sizeof(how)));
}

static int open_root(u32 tid)
{
	cleanup(free) char *path = xasprintf("/proc/%u/root", tid);

	return open(path, O_PATH | O_CLOEXEC);
}

static int open_in_root(u32 tid, const char *path)
{
	cleanup(close) int root = open_root(tid);

	return root < 0 ? -1 : open_below(root, path);
}

int proc__open_in_root(u32 pid, const char *path)
{
	int fd = open_in_root(proc__live_thread(pid), path);

	if (fd < 0 && errno == EINVAL)
		return fail(-EINVAL, "%s of process %u is not a regular file", path, pid);
	return fd < 0 ? fail_errno("cannot open %s of process %u", path, pid) : fd;
}

/* What a maps file calls the file: on overlayfs and btrfs that is not what fstat() says. */
static struct file_id listed_id(int fd)
{
	scoped(strbuf__free) struct strbuf text = {};
	void *page = mmap(NULL, 1, PROT_READ, MAP_PRIVATE, fd, 0);
	struct mapping mapping;

	if (page == MAP_FAILED)
		return (struct file_id){};
	proc__read(getpid(), "maps", &text);
	munmap(page, 1);
	for (char *rest = text.data, *line; (line = strsep(&rest, "\n"));) {
		parse_line(line, &mapping);
		if (mapping.start == (uintptr_t)page)
			return mapping.id;
	}
	return (struct file_id){};
}

/* Consumes the descriptor, and gives it back only if it is that file. */
static int verified(int candidate, struct file_id id)
{
	cleanup(close) int fd = candidate;
	struct stat file;

	if (fd < 0 || fstat(fd, &file))
		return -1;
	if (file_id__equal(id, (struct file_id){ file.st_dev, file.st_ino }) ||
	    file_id__equal(id, listed_id(fd)))
		return take_fd(&fd);
	errno = ESTALE;
	return -1;
}

/* The kernel gives paths as seen from outside the process's changed root. */
static const char *without_root(u32 tid, const char *path)
{
	cleanup(free) char *link = xasprintf("/proc/%u/root", tid);
	char root[PATH_MAX];
	ssize_t size = readlink(link, root, sizeof(root));

	return size > 1 && !strncmp(path, root, size) && path[size] == '/' ? path + size : path;
}

int mapping__open(u32 pid, const struct mapping *mapping)
{
	u32 tid = proc__live_thread(pid);
	cleanup(free) char *direct = map_files_path(tid, mapping);
	cleanup(free) char *executable = xasprintf("/proc/%u/exe", tid);
	int fd = verified(open_path(direct), mapping->id);
	bool forbidden = fd < 0 && errno == EPERM;

	if (fd < 0)
		fd = verified(open_path(executable), mapping->id);
	if (fd < 0)
		fd = verified(open_in_root(tid, without_root(tid, mapping->path)), mapping->id);
	/* It may have been mapped before the root changed, or the process may be gone by now. */
	if (fd < 0)
		fd = verified(open_path(mapping->path), mapping->id);
	if (fd >= 0)
		return fd;
	if (errno != ENOENT && errno != ESTALE && errno != EINVAL)
		return fail_errno("cannot open %s of process %u", mapping->path, pid);
	error__set("%s is no longer the file that process %u has mapped", mapping->path, pid);
	if (forbidden)
		error__remedy(
			"reaching a deleted or replaced library needs CAP_CHECKPOINT_RESTORE");
	return -ESTALE;
}

int root__hold(u32 pid)
{
	cleanup(close) int root = open_root(proc__live_thread(pid));
	struct statx theirs, ours;

	if (root < 0 || statx(root, "", AT_EMPTY_PATH, STATX_INO | STATX_MNT_ID, &theirs) ||
	    statx(AT_FDCWD, "/", 0, STATX_INO | STATX_MNT_ID, &ours))
		return fail_errno("cannot open the root of process %u", pid);
	if (theirs.stx_mnt_id == ours.stx_mnt_id && theirs.stx_ino == ours.stx_ino)
		return -EEXIST;
	return take_fd(&root);
}

int root__open(int root, const char *path)
{
	int fd = open_below(root, path);

	return fd < 0 ? fail_errno("cannot open %s", path) : fd;
}

int root__open_mapping(int root, const struct mapping *mapping)
{
	int fd = verified(open_below(root, mapping->path), mapping->id);

	return fd < 0 ? fail_errno("cannot open %s", mapping->path) : fd;
}
