// SPDX-License-Identifier: MIT
#include "attach/binaries.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "attach/sites.h"
#include "base/alloc.h"
#include "base/clock.h"
#include "base/error.h"

static void lower_bridge(struct binaries *binaries, struct binary *binary)
{
	link_closer__add(binaries->link_closer, &binary->bridge);
	binary->bridged_since = 0;
}

static void drop(struct binaries *binaries, size_t index)
{
	struct binary *binary = binaries->all.items[index];

	binaries->all.items[index] = binaries->all.items[--binaries->all.len];
	lower_bridge(binaries, binary);
	link_closer__add(binaries->link_closer, &binary->loader_links);
	vec__for_each(&binary->probes, probes)
		vec__free(&probes->set.probes);
	vec__free(&binary->probes);
	vec__for_each(&binary->shortfalls, text)
		free(*text);
	vec__free(&binary->shortfalls);
	close(binary->fd);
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
	**binary = (struct binary){ ++binaries->last_number, fd, .opened_as = id };
	vec__push(&binaries->all, *binary);
	binaries->finder->add_probes(binaries->finder, *binary,
				     interpreter ? interpreter->plan : NULL, path);
	sites__add(*binary, binaries->programs, interpreter, path);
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
	if (--binary->users || binary->bridged_since)
		return;
	for (size_t i = 0; i < binaries->all.len; i++)
		if (binaries->all.items[i] == binary)
			return drop(binaries, i);
}

int binaries__bridge(struct binaries *binaries, struct binary *binary, u64 until)
{
	int err;

	binary->bridge_until = MAX(binary->bridge_until, until);
	if (binary->bridged_since)
		return 0;
	err = binary__attach(binary, PROBES_CALLS, 0, &binary->bridge)
		      ?: binary__attach(binary, PROBES_EVENTS, 0, &binary->bridge);
	if (err)
		lower_bridge(binaries, binary);
	else
		binary->bridged_since = clock__now();
	return err;
}

u64 binaries__lower_bridges(struct binaries *binaries, u64 now)
{
	u64 next = UINT64_MAX;

	for (size_t i = binaries->all.len; i--;) {
		struct binary *binary = binaries->all.items[i];

		if (binary->bridged_since && binary->bridge_until > now)
			next = MIN(next, binary->bridge_until);
		else if (!binary->users)
			drop(binaries, i);
		else if (binary->bridged_since)
			lower_bridge(binaries, binary);
	}
	return next;
}

/* This keeps a reference, also to a loader that offers no sites. */
static int probe_loader(struct binary *loader)
{
	int err;

	if (loader->is_loader)
		return 0;
	loader->is_loader = true;
	loader->users++;
	err = binary__attach(loader, PROBES_LOADER, 0, &loader->loader_links);
	if (!err && loader->loader_links.len)
		loader->loader_probed_since = clock__now();
	return err;
}

int binaries__probe_loader(struct binaries *binaries, int fd, const char *path)
{
	struct binary *loader;

	return from_file(binaries, fd, NULL, path, &loader) ?: probe_loader(loader);
}

int binaries__probe_loader_of(struct binaries *binaries, u32 pid, const mapping_list *maps,
			      u64 *since)
{
	*since = 0;
	vec__for_each(maps, mapping) {
		struct binary *loader;
		int err;

		if (!sites__is_loader(mapping->path))
			continue;
		err = from_mapping(binaries, pid, mapping, NULL, &loader) ?: probe_loader(loader);
		if (!err)
			*since = loader->loader_probed_since;
		return err;
	}
	return 0;
}

void binaries__free(struct binaries *binaries)
{
	while (binaries->all.len)
		drop(binaries, 0);
	vec__free(&binaries->all);
}
