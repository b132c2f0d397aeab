// SPDX-License-Identifier: MIT
#include "attach/binaries.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "attach/sites.h"
#include "base/alloc.h"
#include "base/clock.h"
#include "base/error.h"

static void lift_holds(struct binaries *binaries, struct binary *binary)
{
	link_closer__add(binaries->link_closer, &binary->hold_links);
	binary->holds_since = 0;
}

static void drop(struct binaries *binaries, size_t index)
{
	struct binary *binary = binaries->all.items[index];

	binaries->all.items[index] = binaries->all.items[--binaries->all.len];
	lift_holds(binaries, binary);
	vec__for_each(&binary->probes, probes)
		vec__free(&probes->set.probes);
	vec__free(&binary->probes);
	vec__free_all(&binary->shortfalls);
	close(binary->fd);
	free(binary->path);
	free(binary);
}

/* A binary keeps its file open, so no other file can take its inode number. */
static struct binary *find(struct binaries *binaries, struct file_id id, bool as_mapped)
{
	vec__for_each(&binaries->all, binary)
		if (file_id__equal(as_mapped ? (*binary)->mapped_as : (*binary)->opened_as, id))
			return *binary;
	return NULL;
}

static int from_file(struct binaries *binaries, int fd, const struct interpreter *interpreter,
		     const char *path, struct binary **binary)
{
	struct file_id id;
	struct stat file;

	if (fstat(fd, &file))
		return fail_errno("cannot examine %s", path);
	id = (struct file_id){ file.st_dev, file.st_ino };
	*binary = find(binaries, id, false);
	if (*binary)
		return 0;

	fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	if (fd < 0)
		return fail_errno("cannot keep %s open", path);
	*binary = xnew(struct binary);
	**binary = (struct binary){ ++binaries->last_number, fd, xstrdup(path), .opened_as = id };
	vec__push(&binaries->all, *binary);
	binaries->finder->add_probes(binaries->finder, *binary,
				     interpreter ? interpreter->plan : NULL);
	sites__add(*binary, binaries->programs, interpreter);
	return 0;
}

static int from_mapping(struct binaries *binaries, u32 pid, const struct mapping *mapping,
			const struct interpreter *interpreter, struct binary **binary)
{
	cleanup(close) int fd = -1;
	int err;

	*binary = find(binaries, mapping->id, true);
	if (*binary)
		return 0;
	if (!interpreter) {
		fd = mapping__open(pid, mapping);
		if (fd < 0)
			return fd;
	}
	err = from_file(binaries, interpreter ? interpreter->fd : fd, interpreter, mapping->path,
			binary);
	if (!err)
		(*binary)->mapped_as = mapping->id;
	return err;
}

int binaries__get(struct binaries *binaries, u32 pid, const struct mapping *mapping,
		  const struct interpreter *interpreter, struct binary **binary)
{
	int err;

	*binary = NULL;
	if (!file_id__equal(mapping->id, interpreter->id))
		interpreter = NULL;
	if (!interpreter && !sites__may_have(binaries->programs, mapping->path) &&
	    !binaries->finder->wants_library(binaries->finder, mapping->path))
		return 0;
	err = from_mapping(binaries, pid, mapping, interpreter, binary);
	if (!err)
		(*binary)->users++;
	return err;
}

void binaries__put(struct binaries *binaries, struct binary *binary)
{
	if (--binary->users || binary->holds)
		return;
	for (size_t i = 0; i < binaries->all.len; i++)
		if (binaries->all.items[i] == binary)
			return drop(binaries, i);
}

static int place_holds(struct binaries *binaries, struct binary *binary)
{
	const struct probe_owner everyone = {};
	int err = binary__attach(binary, PROBES_LOADER, everyone, &binary->hold_links);

	err = err ?: binary__attach(binary, PROBES_FORK, everyone, &binary->hold_links);
	if (err)
		lift_holds(binaries, binary);
	else if (binary->hold_links.len)
		binary->holds_since = clock__now();
	return err;
}

int binaries__hold_at(struct binaries *binaries, struct binary *binary)
{
	if (binary->holds)
		return 0;
	binary->holds = true;
	return place_holds(binaries, binary);
}

void binaries__lift_holds(struct binaries *binaries)
{
	vec__for_each(&binaries->all, binary)
		lift_holds(binaries, *binary);
}

/* A failure shows later, as a start that was missed. */
void binaries__resume_holds(struct binaries *binaries)
{
	vec__for_each(&binaries->all, binary)
		if ((*binary)->holds)
			place_holds(binaries, *binary);
}

/* A failure here shows later, as a start that was missed. */
void binaries__probe_loader(struct binaries *binaries, u32 pid, const char *path)
{
	cleanup(close) int fd = proc__open_in_root(pid, path);
	struct binary *loader;

	if (fd >= 0 && binaries->programs->config.holds &&
	    !from_file(binaries, fd, NULL, path, &loader))
		binaries__hold_at(binaries, loader);
}

u64 binaries__probe_loader_of(struct binaries *binaries, u32 pid)
{
	scoped(maps__free) mapping_list maps = {};
	struct binary *loader;

	if (!binaries->programs->config.holds || maps__read(pid, &maps))
		return 0;
	vec__for_each(&maps, mapping) {
		if (!sites__is_loader(mapping->path))
			continue;
		if (from_mapping(binaries, pid, mapping, NULL, &loader))
			return 0;
		binaries__hold_at(binaries, loader);
		return loader->holds_since;
	}
	return 0;
}

void binaries__free(struct binaries *binaries)
{
	while (binaries->all.len)
		drop(binaries, 0);
	vec__free(&binaries->all);
}
