// SPDX-License-Identifier: MIT
#include "proc/output.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <sys/fsuid.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "base/alloc.h"
#include "base/error.h"
#include "proc/account.h"

#define MAX_LINKS   40
#define PRIVATE	    0600
#define WRITE_FLAGS (O_WRONLY | O_NOCTTY | O_CLOEXEC)

/* A path is resolved one name at a time, to see who owns each link. */
struct walk {
	const char *path;
	int directory;
	char *buffer, *rest; /* what is left to resolve; NULL at the last name */
	int links;
	bool demoted;
	bool has_contents; /* it ended at a regular file that is not empty */
};

static void walk__free(struct walk *walk)
{
	close_guard(&walk->directory);
	free(walk->buffer);
	if (walk->demoted) {
		setfsuid(geteuid());
		setfsgid(getegid());
	}
}

static int fail_walk(const struct walk *walk)
{
	return fail_errno("cannot write %s", walk->path);
}

static bool is_trusted(uid_t owner)
{
	struct stat root;
	uid_t uid;
	gid_t gid;

	/* Seen from a user namespace, the system's own files need not belong to uid 0. */
	return !owner || owner == geteuid() || (account__sudo_user(&uid, &gid) && owner == uid) ||
	       (!stat("/", &root) && owner == root.st_uid);
}

static int refuse(const struct walk *walk, const char *name, const char *what, uid_t owner)
{
	error__set("will not write %s: %s is a %s of user %u", walk->path, name, what, owner);
	error__remedy("remove it, or choose another path");
	return -EACCES;
}

static int enter(struct walk *walk, const char *name, int flags)
{
	int next = openat(walk->directory, name, O_PATH | O_DIRECTORY | O_CLOEXEC | flags);

	if (next < 0)
		return fail_walk(walk);
	close_guard(&walk->directory);
	walk->directory = next;
	return 0;
}

/* Takes the path. */
static int continue_with(struct walk *walk, char *path)
{
	free(walk->buffer);
	walk->buffer = walk->rest = path;
	return *path == '/' ? enter(walk, "/", 0) : 0;
}

static int follow(struct walk *walk, int link)
{
	char target[PATH_MAX];
	int size = (int)readlinkat(link, "", target, sizeof(target));

	if (size < 0)
		return fail_walk(walk);
	if (++walk->links > MAX_LINKS)
		return fail(-ELOOP, "cannot write %s: %s", walk->path, strerror(ELOOP));
	return continue_with(
		walk, xasprintf("%.*s%s%s", size, target, walk->rest ? "/" : "", walk->rest ?: ""));
}

/* A link of the user behind sudo may come from any checkout, so it leads only where they may write.
 */
static void demote_for(struct walk *walk, uid_t owner)
{
	uid_t uid;
	gid_t gid;

	if (owner == geteuid() || !account__sudo_user(&uid, &gid) || owner != uid)
		return;
	setfsgid(gid);
	setfsuid(uid);
	walk->demoted = true;
}

/* Sharing the descriptor keeps its offset and O_APPEND, and works for a socket too. */
static int open_descriptor_link(const struct walk *walk, const char *name)
{
	int fd = (int)strtol(name, NULL, 10);
	struct stat named, own;

	if (!fstatat(walk->directory, name, &named, 0) && !fstat(fd, &own) &&
	    named.st_dev == own.st_dev && named.st_ino == own.st_ino)
		fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	else
		fd = openat(walk->directory, name, WRITE_FLAGS | O_APPEND);
	return fd < 0 ? fail_walk(walk) : fd;
}

int output__create(int directory, const char *name)
{
	int fd = openat(directory, name, WRITE_FLAGS | O_CREAT | O_EXCL, PRIVATE);
	uid_t uid;
	gid_t gid;

	if (fd < 0)
		return -errno;
	if (account__sudo_user(&uid, &gid) && fchown(fd, uid, gid))
		notify("%s stays root's: %s", name, strerror(errno));
	return fd;
}

static int create(const struct walk *walk, const char *name)
{
	int fd = output__create(walk->directory, name);

	return fd < 0 ? fail_walk(walk) : fd;
}

static int reuse(struct walk *walk, const char *name, int handle, const struct stat *file)
{
	cleanup(free) char *path = xasprintf("/proc/self/fd/%d", handle);
	cleanup(close) int fd = -1;
	struct stat directory;

	/* In a place like /tmp, it may have been put there to be read by its owner later. */
	if (!fstat(walk->directory, &directory) && directory.st_mode & S_IWOTH &&
	    !is_trusted(file->st_uid))
		return refuse(walk, name, "file", file->st_uid);
	fd = open(path, WRITE_FLAGS);
	if (fd < 0)
		return fail_walk(walk);
	if (!S_ISREG(file->st_mode))
		return take_fd(&fd);
	walk->has_contents = file->st_size;
	/* Contents keep their mode for now, so this only tries the right to change it. */
	if (fchmod(fd, walk->has_contents ? file->st_mode & ALLPERMS : PRIVATE))
		return fail_errno("cannot make %s private", walk->path);
	return take_fd(&fd);
}

static bool is_in_proc(int fd)
{
	struct statfs system;

	return !fstatfs(fd, &system) && system.f_type == PROC_SUPER_MAGIC;
}

/* Resolves one name. Returns the file's descriptor at the last, and -EINPROGRESS before. */
static int step(struct walk *walk)
{
	const char *part = strsep(&walk->rest, "/");
	const char *name = *part ? part : ".";
	cleanup(close) int handle = openat(walk->directory, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	struct stat file;

	if (handle < 0 && errno == ENOENT && !walk->rest)
		return create(walk, name);
	if (handle < 0 || fstat(handle, &file))
		return fail_walk(walk);
	if (!S_ISLNK(file.st_mode))
		return walk->rest ? enter(walk, name, O_NOFOLLOW) ?: -EINPROGRESS
				  : reuse(walk, name, handle, &file);
	if (!is_trusted(file.st_uid))
		return refuse(walk, name, "symbolic link", file.st_uid);
	/* The links of /proc lead to objects, which their text only describes. */
	if (is_in_proc(handle))
		return walk->rest ? enter(walk, name, 0) ?: -EINPROGRESS
				  : open_descriptor_link(walk, name);
	demote_for(walk, file.st_uid);
	return follow(walk, handle) ?: -EINPROGRESS;
}

static int begin_walk(struct walk *walk, const char *path)
{
	int err = *path == '/' ? 0 : enter(walk, ".", 0);

	return err ?: continue_with(walk, xstrdup(path)) ?: -EINPROGRESS;
}

static int resolve(const char *path, bool *has_contents)
{
	scoped(walk__free) struct walk walk = { .path = path, .directory = AT_FDCWD };
	int result = begin_walk(&walk, path);

	while (result == -EINPROGRESS)
		result = step(&walk);
	*has_contents = walk.has_contents;
	return result;
}

static int empty(const char *path, int fd)
{
	if (fchmod(fd, PRIVATE))
		return fail_errno("cannot make %s private", path);
	return ftruncate(fd, 0) ? fail_errno("cannot write %s", path) : 0;
}

int output__open(const char *path)
{
	bool has_contents;
	cleanup(close) int fd = resolve(path, &has_contents);

	if (fd < 0)
		return fd;
	return (has_contents ? empty(path, fd) : 0) ?: take_fd(&fd);
}

int output__open_sparing(const char *path, int *earlier)
{
	bool has_contents;
	cleanup(close) int fd = resolve(path, &has_contents);
	int held;

	*earlier = -1;
	if (fd < 0 || !has_contents)
		return take_fd(&fd);
	held = memfd_create("results", MFD_CLOEXEC);
	if (held < 0)
		return fail_errno("cannot write %s", path);
	*earlier = take_fd(&fd);
	return held;
}

int output__replace(const char *path, int fd, int earlier)
{
	int err = empty(path, earlier);
	off_t offset = 0;
	ssize_t sent;

	if (err)
		return err;
	do
		sent = sendfile(earlier, fd, &offset, INT_MAX);
	while (sent > 0);
	return sent || dup3(earlier, fd, O_CLOEXEC) < 0 ? fail_errno("cannot write %s", path) : 0;
}

int output__open_directory(const char *folder, const char *trial)
{
	cleanup(free) char *shown = xasprintf("in %s", *folder ? folder : "the current directory");
	scoped(walk__free) struct walk walk = { .path = shown, .directory = AT_FDCWD };
	int result = begin_walk(&walk, folder);

	while (result == -EINPROGRESS && strchr(walk.rest, '/'))
		result = step(&walk);
	if (result == -EINPROGRESS)
		result = create(&walk, trial);
	if (result < 0)
		return result;
	close(result);
	unlinkat(walk.directory, trial, 0);
	return take_fd(&walk.directory);
}
