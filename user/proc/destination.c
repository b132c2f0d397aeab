// SPDX-License-Identifier: MIT
#include "proc/destination.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/error.h"
#include "base/text.h"
#include "proc/output.h"

static bool holds_earlier_file(const char *path)
{
	struct stat status;

	if (text__starts_with(path, "/dev/std") || text__starts_with(path, "/dev/fd/") ||
	    text__starts_with(path, "/proc/"))
		return false;
	return !stat(path, &status) && S_ISREG(status.st_mode);
}

int destination__open(struct destination *file, const char *path)
{
	struct stat status;

	file->path = strcmp(path, "-") ? path : "/dev/stdout";
	if (holds_earlier_file(file->path))
		file->interim = xasprintf("%s.%d.new", path, getpid());
	path = file->interim ?: file->path;
	file->created = lstat(path, &status);
	file->fd = output__open(path);
	file->created &= file->fd >= 0;
	return MIN(file->fd, 0);
}

bool destination__is(const struct destination *file, int fd)
{
	struct stat own, other;

	return !stat(file->path, &own) && !fstat(fd, &other) && own.st_dev == other.st_dev &&
	       own.st_ino == other.st_ino && !S_ISCHR(own.st_mode);
}

/*
 * The directory that the open file lies in. Going by the path again would let someone who can
 * change a part of it have root rename or remove a file elsewhere.
 */
static int directory_of(const struct destination *file)
{
	const char *path = file->interim ?: file->path;
	cleanup(free) char *parent = xasprintf("%.*s.", (int)(basename(path) - path), path);
	cleanup(close) int directory = open(parent, O_PATH | O_DIRECTORY | O_CLOEXEC);
	struct stat named, own;

	if (directory < 0 || fstatat(directory, basename(path), &named, AT_SYMLINK_NOFOLLOW) ||
	    fstat(file->fd, &own) || named.st_dev != own.st_dev || named.st_ino != own.st_ino)
		return fail(-ESTALE, "%s was moved while it was being written", path);
	return take_fd(&directory);
}

int destination__commit(struct destination *file)
{
	const char *name = basename(file->path);
	cleanup(free) char *old = xasprintf("%s.old", name);
	cleanup(close) int directory = -1;

	if (file->interim) {
		directory = directory_of(file);
		if (directory < 0)
			return directory;
		if (renameat(directory, name, directory, old) ||
		    renameat(directory, basename(file->interim), directory, name))
			return fail_errno("cannot keep the earlier %s as %s", file->path, old);
	}
	file->created = false;
	return 0;
}

void destination__close(struct destination *file)
{
	cleanup(close) int directory = file->created ? directory_of(file) : -1;

	if (directory >= 0)
		unlinkat(directory, basename(file->interim ?: file->path), 0);
	if (file->path)
		close_guard(&file->fd);
	free(file->interim);
}
