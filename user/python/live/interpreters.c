// SPDX-License-Identifier: MIT
#include "python/live/interpreters.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/error.h"
#include "base/hashmap.h"
#include "base/text.h"
#include "elf/elf.h"
#include "python/live/remote.h"

/* Beyond either limit, whatever nobody refers to is forgotten. */
#define MAX_FILES	      16384
#define MAX_IDLE_INTERPRETERS 32

/* What tells a file from a later one with the same inode number, or from new contents. */
struct stamp {
	u64 device, inode, size;
	struct statx_timestamp modified, changed;
};

struct known_file {
	struct interpreter interpreter; /* without a plan if the file is refused */
	int refusal;			/* -ENOEXEC or -ENOTSUP */
	char *reason;
	struct stamp stamp;
	_Atomic u32 references;
	/* The load bias of a mapping at address 0, for the file offset that was last asked about.
	 */
	u64 zero_bias, zero_bias_offset;
};

struct interpreter_cache {
	enum probe_source wish;
	struct hashmap files; /* by key_of() */
	u64 last_serial;
};

static struct known_file *file_of(struct interpreter *interpreter)
{
	return container_of(interpreter, struct known_file, interpreter);
}

struct interpreter *interpreter__get(struct interpreter *interpreter)
{
	file_of(interpreter)->references++;
	return interpreter;
}

static void interpreter__put(struct interpreter *interpreter)
{
	struct known_file *file = file_of(interpreter);

	if (--file->references)
		return;
	if (interpreter->plan) {
		plan__free(interpreter->plan);
		close(interpreter->fd);
	}
	free(interpreter->path);
	free(file->reason);
	free(file);
}

void py_process__release(struct py_process *process)
{
	if (process->interpreter)
		interpreter__put(take(process->interpreter));
}

struct interpreter_cache *interpreter_cache__new(enum probe_source wish)
{
	struct interpreter_cache *cache = xnew(struct interpreter_cache);

	cache->wish = wish;
	return cache;
}

void interpreter_cache__free(struct interpreter_cache *cache)
{
	hashmap__free_with(&cache->files, interpreter__put);
	free(cache);
}

static u64 key_of(struct file_id id)
{
	return id.inode ^ id.device * 0x9e3779b97f4a7c15;
}

static bool read_stamp(int directory, const char *path, struct stamp *stamp)
{
	const int flags =
		AT_EMPTY_PATH | AT_SYMLINK_NOFOLLOW | AT_NO_AUTOMOUNT | AT_STATX_DONT_SYNC;
	struct statx file;

	if (statx(directory, path, flags, STATX_BASIC_STATS, &file))
		return false;
	*stamp = (struct stamp){ hashmap__pair(file.stx_dev_major, file.stx_dev_minor),
				 file.stx_ino, file.stx_size, file.stx_mtime, file.stx_ctime };
	return true;
}

static bool is_unchanged(const struct known_file *file, int directory, const char *path)
{
	/* Deleting a file changes its ctime. One that is held open cannot be mistaken without it.
	 */
	size_t size =
		file->interpreter.plan ? offsetof(struct stamp, changed) : sizeof(struct stamp);
	struct stamp now;

	return read_stamp(directory, path, &now) && !memcmp(&now, &file->stamp, size);
}

/* While the old file exists, under whatever path, its inode number cannot have been reused. */
static bool still_exists(const struct known_file *file, u32 pid, const struct mapping *mapping)
{
	cleanup(free) char *path = NULL;

	if (file->interpreter.plan)
		return is_unchanged(file, file->interpreter.fd, "");
	path = xasprintf("/proc/%u/root%s", pid, mapping->path);
	return is_unchanged(file, AT_FDCWD, path);
}

static void make_room(struct interpreter_cache *cache, bool for_interpreter)
{
	struct hashmap kept = {};
	size_t idle = 0;

	if (for_interpreter) {
		hashmap__for_each(&cache->files, entry) {
			struct known_file *file = entry->pointer;

			idle += file->interpreter.plan && file->references == 1;
		}
	}
	if (cache->files.len < MAX_FILES && idle < MAX_IDLE_INTERPRETERS)
		return;
	hashmap__for_each(&cache->files, entry) {
		if (file_of(entry->pointer)->references > 1)
			hashmap__slot(&kept, entry->key)->pointer = entry->pointer;
		else
			interpreter__put(entry->pointer);
	}
	hashmap__drop(&cache->files);
	cache->files = kept;
}

static int make_plan(int fd, enum probe_source wish, struct plan **plan)
{
	cleanup(elf_file__free) struct elf_file *elf = NULL;
	int err = elf_file__open(fd, &elf);

	if (err)
		return err;
	return plan__is_interpreter(elf) ? plan__make(elf, wish, plan) : -ENOEXEC;
}

/* Takes the descriptor if the file is an interpreter. A failure that may pass is not kept. */
static int learn(struct interpreter_cache *cache, const struct mapping *mapping, int *fd,
		 struct known_file **learnt)
{
	struct known_file file = { .references = 1, .zero_bias_offset = UINT64_MAX };
	struct hashmap_entry *entry;

	if (!read_stamp(*fd, "", &file.stamp))
		return fail_errno("cannot examine %s", mapping->path);
	file.refusal = make_plan(*fd, cache->wish, &file.interpreter.plan);
	if (file.refusal == -ENOTSUP) {
		file.reason = xstrdup(error__message());
	} else if (!file.refusal) {
		file.interpreter.fd = take_fd(fd);
		file.interpreter.path = xstrdup(mapping->path);
		file.interpreter.serial = ++cache->last_serial;
	} else if (file.refusal != -ENOEXEC) {
		return fail_within(file.refusal, "%s", mapping->path);
	}
	file.interpreter.id = mapping->id;

	make_room(cache, !file.refusal);
	entry = hashmap__slot(&cache->files, key_of(mapping->id));
	if (entry->pointer)
		interpreter__put(entry->pointer);
	entry->pointer = *learnt = xmemdup(&file, sizeof(file));
	return 0;
}

static int look_up(struct interpreter_cache *cache, u32 pid, const struct mapping *mapping,
		   struct known_file **found)
{
	struct known_file *file = hashmap__get(&cache->files, key_of(mapping->id));
	bool known = file && file_id__equal(file->interpreter.id, mapping->id);
	cleanup(close) int fd = -1;

	*found = file;
	if (known && still_exists(file, pid, mapping))
		return 0;
	fd = mapping__open(pid, mapping);
	if (fd < 0)
		return fd;
	return known && is_unchanged(file, fd, "") ? 0 : learn(cache, mapping, &fd, found);
}

static int examine(struct interpreter_cache *cache, u32 pid, const struct mapping *mapping,
		   struct py_process *process)
{
	cleanup(elf_file__free) struct elf_file *elf = NULL;
	struct known_file *file;
	int err = look_up(cache, pid, mapping, &file);

	if (err)
		return err;
	if (file->refusal)
		return file->reason ? fail(file->refusal, "%s", file->reason) : file->refusal;
	if (file->zero_bias_offset != mapping->offset) {
		err = elf_file__open(file->interpreter.fd, &elf);
		if (err)
			return err;
		file->zero_bias = elf_file__load_bias(elf, 0, mapping->offset);
		file->zero_bias_offset = mapping->offset;
	}
	*process = (struct py_process){ pid, interpreter__get(&file->interpreter),
					mapping->start + file->zero_bias };
	return 0;
}

static bool is_initialised(const struct py_process *process)
{
	scoped(remote__close) struct remote remote = remote__open(process);
	u64 interp = remote__global(&remote, remote.plan->globals.interp_head);

	return remote__word(&remote, interp, remote.layout->interp_threads);
}

/* The executable, or a library with a telling name. */
static bool is_likely(const mapping_list *maps, const struct mapping *mapping)
{
	return mapping == maps->items || text__starts_with(basename(mapping->path), "libpython");
}

struct interpreter_search {
	struct py_process best;
	struct first_error failure;
};

static void note_failure(struct interpreter_search *search, int err, bool likely)
{
	/* Any process may map files that are gone or private; that is no reason to report it. */
	bool unreachable = err == -ESTALE || err == -EACCES || err == -EPERM;

	/* That an interpreter is not supported says more than any earlier failure. */
	if (err == -ENOTSUP)
		search->failure.err = 0;
	if (err != -ENOEXEC && (likely || !unreachable))
		first_error__keep(&search->failure, err);
}

/* True once an initialised interpreter is found, which nothing can better. */
static bool search_mappings(struct interpreter_cache *cache, u32 pid, const mapping_list *maps,
			    bool likely, struct interpreter_search *search)
{
	vec__for_each(maps, mapping) {
		scoped(py_process__release) struct py_process process = {};
		bool initialised;
		int err;

		if (is_likely(maps, mapping) != likely)
			continue;
		err = examine(cache, pid, mapping, &process);
		if (err) {
			note_failure(search, err, likely);
			continue;
		}
		initialised = is_initialised(&process);
		if (initialised || !search->best.interpreter) {
			py_process__release(&search->best);
			search->best = process;
			process.interpreter = NULL;
		}
		if (initialised)
			return true;
	}
	return false;
}

int interpreter_cache__find_in(struct interpreter_cache *cache, u32 pid, const mapping_list *maps,
			       struct py_process *process)
{
	struct interpreter_search search = {};

	if (!search_mappings(cache, pid, maps, true, &search))
		search_mappings(cache, pid, maps, false, &search);
	if (!search.best.interpreter)
		return first_error__restore(&search.failure)
			       ?: fail(-ENOEXEC, "process %u does not run CPython", pid);
	*process = search.best;
	return 0;
}

int interpreter_cache__find(struct interpreter_cache *cache, u32 pid, struct py_process *process)
{
	scoped(maps__free) mapping_list maps = {};

	return maps__read(pid, &maps) ?: interpreter_cache__find_in(cache, pid, &maps, process);
}

void interpreter_cache__expect(struct interpreter_cache *cache, const char *path)
{
	cleanup(free) char *real = realpath(path, NULL);
	struct known_file *known;
	struct stat file;

	if (real && !stat(real, &file))
		look_up(cache, getpid(),
			&(struct mapping){ .path = real, .id = { file.st_dev, file.st_ino } },
			&known);
}
