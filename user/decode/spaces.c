// SPDX-License-Identifier: MIT
#include "decode/spaces.h"

#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "proc/proc.h"

#define VDSO_NAME "[vdso]"
#define REREAD_NS (100 * NS_PER_MS)

/* Following processes matters more than naming their frames, so leave it half of all descriptors.
 */
static int affordable(int fd)
{
	struct rlimit limit;

	if (fd < 0 || getrlimit(RLIMIT_NOFILE, &limit) || (rlim_t)fd < limit.rlim_cur / 2)
		return fd;
	close(fd);
	return -EMFILE;
}

/* The section headers are the last thing in it. */
static size_t vdso_size(const Elf64_Ehdr *header)
{
	return header ? header->e_shoff + (size_t)header->e_shnum * header->e_shentsize : 0;
}

static const Elf64_Ehdr *own_vdso(void)
{
	return (const void *)getauxval(AT_SYSINFO_EHDR);
}

/* Every process has the same one, so the tracer's own serves as its file. */
static int open_vdso(void)
{
	cleanup(close) int fd = memfd_create("vdso", MFD_CLOEXEC);

	return fd < 0 || write(fd, own_vdso(), vdso_size(own_vdso())) <= 0 ? -1 : take_fd(&fd);
}

static void map_vdso(struct spaces *spaces, struct process_space *process, u64 start)
{
	space__map(&process->space, (struct region){ start, start + vdso_size(own_vdso()), 0,
						     objfile__hold(spaces->vdso) });
}

static void map_file(struct spaces *spaces, struct process_space *process, u32 pid,
		     const struct mapping *mapping)
{
	int fd = mapping__open(pid, mapping);

	if (fd < 0)
		fd = root__open_mapping(process->root, mapping);
	space__map(&process->space, (struct region){ mapping->start, mapping->end, mapping->offset,
						     objfile__get(&spaces->objfiles, affordable(fd),
								  mapping->path) });
}

/* A process that is gone keeps the root that it last had. */
static void update_root(struct process_space *process, u32 pid)
{
	int root = affordable(root__hold(pid));

	if (root < 0 && root != -EEXIST)
		return;
	close_guard(&process->root);
	process->root = root < 0 ? AT_FDCWD : root;
}

static void read_proc(struct spaces *spaces, struct process_space *process, u32 pid)
{
	scoped(maps__free) mapping_list maps = {};
	scoped(strbuf__free) struct strbuf auxv = {};

	process->stale = false;
	update_root(process, pid);
	maps__read(pid, &maps);
	vec__for_each(&maps, mapping)
		map_file(spaces, process, pid, mapping);

	proc__read(proc__live_thread(pid), "auxv", &auxv);
	for (struct reader pairs = reader__of(auxv.data, auxv.len); reader__left(&pairs);) {
		u64 key = reader__u64(&pairs), value = reader__u64(&pairs);

		if (key == AT_SYSINFO_EHDR)
			map_vdso(spaces, process, value);
	}
}

/* Debug files are checked against the code, so those of the host may serve a container. */
static int open_debug_file(void *context, const char *path)
{
	const struct process_space *process = context;
	int fd = root__open(process->root, path);

	return fd < 0 && process->root != AT_FDCWD ? root__open(AT_FDCWD, path) : fd;
}

static void free_process(struct process_space *process)
{
	if (!process)
		return;
	space__free(&process->space);
	close_guard(&process->root);
	free(process);
}

static struct process_space *add_process(struct spaces *spaces, u32 pid)
{
	struct process_space *process = xnew(struct process_space);

	process->files = (struct file_source){ open_debug_file, process };
	process->root = AT_FDCWD;
	free_process(hashmap__get(&spaces->by_pid, pid));
	hashmap__slot(&spaces->by_pid, pid)->pointer = process;
	return process;
}

static void distrust_all(struct spaces *spaces)
{
	hashmap__for_each(&spaces->by_pid, entry)
		((struct process_space *)entry->pointer)->stale = true;
}

static void apply(struct spaces *spaces, const struct map_change *change)
{
	struct process_space *process = hashmap__get(&spaces->by_pid, change->pid);

	if (change->kind == MAP_CHANGE_LOST) {
		distrust_all(spaces);
	} else if (process && change->kind == MAP_CHANGE_EXEC) {
		space__free(&process->space);
		update_root(process, change->pid);
	} else if (process && change->mapping.id.inode) {
		map_file(spaces, process, change->pid, &change->mapping);
	} else if (process) {
		map_vdso(spaces, process, change->mapping.start);
	}
}

/* By the time that a process turns out to matter, it may have crashed, and /proc has nothing. */
static void catch_up(struct spaces *spaces, u32 pid)
{
	const struct map_change *change;

	for (size_t i = 0; spaces->mmaps && (change = mmaps__past(spaces->mmaps, i)); i++)
		if (change->pid == pid)
			apply(spaces, change);
}

struct process_space *spaces__get(struct spaces *spaces, u32 pid)
{
	struct process_space *process = hashmap__get(&spaces->by_pid, pid);

	if (process && !process->stale)
		return process;
	if (!process) {
		process = add_process(spaces, pid);
		catch_up(spaces, pid);
	}
	read_proc(spaces, process, pid);
	return process;
}

void spaces__advance(struct spaces *spaces, u64 ts)
{
	if (spaces->mmaps) {
		for (const struct map_change *change; (change = mmaps__next(spaces->mmaps, ts));)
			apply(spaces, change);
	} else if (ts >= spaces->reread_ns) {
		distrust_all(spaces);
		spaces->reread_ns = ts + REREAD_NS;
	}
}

void spaces__fork(struct spaces *spaces, u32 parent_pid, u32 child_pid, u64 ts)
{
	const struct process_space *parent = hashmap__get(&spaces->by_pid, parent_pid);
	struct process_space *child;

	if (!parent)
		return;
	spaces__advance(spaces, ts);
	child = add_process(spaces, child_pid);
	space__copy(&child->space, &parent->space);
	child->stale = parent->stale;
	if (parent->root != AT_FDCWD)
		child->root = affordable(fcntl(parent->root, F_DUPFD_CLOEXEC, 0));
}

void spaces__exit(struct spaces *spaces, u32 pid)
{
	free_process(hashmap__remove(&spaces->by_pid, pid));
}

void spaces__init(struct spaces *spaces)
{
	*spaces = (struct spaces){};
	spaces->vdso = objfile__get(&spaces->objfiles, open_vdso(), VDSO_NAME);
}

void spaces__free(struct spaces *spaces)
{
	hashmap__free_with(&spaces->by_pid, free_process);
	if (spaces->vdso)
		objfile__release(spaces->vdso);
	hashmap__drop(&spaces->objfiles);
	mmaps__free(spaces->mmaps);
}
