// SPDX-License-Identifier: MIT
#include "proc/series.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"
#include "proc/output.h"

#define SUFFIX	   ".data"
#define UNFINISHED ".part"

static char *name_for(const struct series *series, u64 unix_ns, const char *ending)
{
	time_t seconds = (time_t)(unix_ns / NS_PER_SEC);
	char date[32] = "";
	struct tm local;

	if (localtime_r(&seconds, &local))
		strftime(date, sizeof(date), "%Y%m%d-%H%M%S", &local);
	return xasprintf("%s-%s.%03u" SUFFIX "%s", series->stem, date,
			 (u32)(unix_ns % NS_PER_SEC / NS_PER_MS), ending);
}

static char *model_of(const char *path, const char *fallback)
{
	struct stat status;

	if (!path)
		return xstrdup(fallback);
	if (text__ends_with(path, "/"))
		return xasprintf("%s%s", path, fallback);
	if (!stat(path, &status) && S_ISDIR(status.st_mode))
		return xasprintf("%s/%s", path, fallback);
	return xstrdup(path);
}

static bool is_stream(const char *path)
{
	struct stat status;

	return !strcmp(path, "-") || text__starts_with(path, "/dev/std") ||
	       text__starts_with(path, "/dev/fd/") ||
	       (!stat(path, &status) && !S_ISREG(status.st_mode));
}

int series__open(struct series *series, const char *path, const char *fallback, u32 max_files)
{
	cleanup(free) char *model = model_of(path, fallback);
	const char *name = basename(model);
	cleanup(free) char *trial = NULL;

	if (is_stream(model)) {
		error__set("will not write several recordings to %s", model);
		error__remedy("name a directory, or a file to name them after");
		return -EINVAL;
	}
	series->folder = xstrndup(model, name - model);
	series->stem =
		xstrndup(name, strlen(name) - text__ends_with(name, SUFFIX) * strlen(SUFFIX));
	series->max_files = max_files;
	/* As long as any real name, but not one that another run may try at the same time. */
	trial = name_for(series, getpid() * NS_PER_MS, UNFINISHED);
	series->directory = output__open_directory(series->folder, trial);
	return MIN(series->directory, 0);
}

void series__close(struct series *series)
{
	if (series->folder)
		close_guard(&series->directory);
	vec__for_each(&series->files, file)
		free(file->name);
	vec__free(&series->files);
	free(series->folder);
	free(series->stem);
}

/* Whoever has made the unfinished file has the sole right to its final name. */
static int claim(struct series *series, const char *unfinished, const char *name)
{
	int fd = output__create(series->directory, unfinished);
	struct stat status;

	if (fd < 0 || fstatat(series->directory, name, &status, AT_SYMLINK_NOFOLLOW))
		return fd;
	close(fd);
	unlinkat(series->directory, unfinished, 0);
	return -EEXIST;
}

static int write_as(struct series *series, const struct series_entry *entry, u64 unix_ns, u64 *size)
{
	cleanup(free) char *name = name_for(series, unix_ns, "");
	cleanup(free) char *unfinished = name_for(series, unix_ns, UNFINISHED);
	cleanup(close) int fd = claim(series, unfinished, name);
	struct stat status = {};
	int err;

	if (fd < 0)
		return fail(fd, "%s%s is lost: %s", series->folder, name, strerror(-fd));
	err = entry->write(entry->context, fd);
	/* The machine may be in trouble, and an earlier file is about to go. */
	if (!err && (fsync(fd) || fstat(fd, &status) ||
		     renameat(series->directory, unfinished, series->directory, name)))
		err = fail_errno("cannot finish it");
	if (err) {
		unlinkat(series->directory, unfinished, 0);
		return fail_within(err, "%s%s is lost", series->folder, name);
	}
	*size = status.st_size;
	vec__push(&series->files, (struct series_file){ take(name), status.st_ino, entry->spare });
	return 0;
}

int series__add(struct series *series, const struct series_entry *entry, u64 *size)
{
	int err = -EEXIST;

	for (u64 later_ns = 0; err == -EEXIST && later_ns < NS_PER_SEC; later_ns += NS_PER_MS)
		err = write_as(series, entry, entry->unix_ns + later_ns, size);
	return err;
}

static void forget(struct series *series, struct series_file *file)
{
	free(file->name);
	memmove(file, file + 1, (vec__last(&series->files) - file) * sizeof(*file));
	series->files.len--;
}

static bool is_in_place(const struct series *series, const struct series_file *file)
{
	struct stat status;

	return !fstatat(series->directory, file->name, &status, AT_SYMLINK_NOFOLLOW) &&
	       status.st_ino == file->inode;
}

static struct series_file *next_to_go(const struct series *series)
{
	vec__for_each(&series->files, file)
		if (file->spare && file != vec__last(&series->files))
			return file;
	return series->files.items;
}

void series__prune(struct series *series)
{
	struct series_file *file;

	for (size_t i = series->files.len; i--;)
		if (!is_in_place(series, &series->files.items[i]))
			forget(series, &series->files.items[i]);
	if (series->files.len <= series->max_files)
		return;
	file = next_to_go(series);
	if (unlinkat(series->directory, file->name, 0))
		notify("cannot remove %s%s: %s", series->folder, file->name, strerror(errno));
	else
		notify("removed %s%s, to stay within --max-files %u", series->folder, file->name,
		       series->max_files);
	forget(series, file);
}
