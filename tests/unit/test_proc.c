// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "proc/companion.h"
#include "proc/maps.h"
#include "proc/proc.h"
#include "scratch.h"

/* Runs `prepare` in a child, which then waits to be killed. */
static struct companion spawn(bool (*prepare)(void))
{
	struct companion child;
	bool ready;

	assert_int_equal(companion__fork(&child), 0);
	if (!child.pid) {
		ready = prepare();
		companion__send(&child, &ready, sizeof(ready));
		companion__receive(&child, &ready, sizeof(ready));
		syscall(SYS_exit, 0);
	}
	assert_true(companion__receive(&child, &ready, sizeof(ready)) && ready);
	return child;
}

static bool map_library(void)
{
	cleanup(close) int fd = open("lib\nrary", O_RDONLY);

	return mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0) != MAP_FAILED;
}

static bool map_library_in_new_root(void)
{
	return !chroot(".") && map_library();
}

static bool take_misleading_name(void)
{
	return !prctl(PR_SET_NAME, "a) Z 1\nTgid: 1");
}

static void *idle(void *unused)
{
	pause();
	return NULL;
}

static bool start_thread(void)
{
	pthread_t thread;

	return !pthread_create(&thread, NULL, idle, NULL);
}

static const struct mapping *find_library(u32 pid, mapping_list *maps)
{
	assert_int_equal(maps__read(pid, maps), 0);
	vec__for_each(maps, mapping)
		if (strstr(mapping->path, "/lib\nrary"))
			return mapping;
	abort();
}

static void status_survives_any_name(void **state)
{
	scoped(companion__kill) struct companion child = spawn(take_misleading_name);
	scoped(vec__release) pid_list pids = {};
	struct proc_status status;

	assert_int_equal(proc__status(child.pid, &status), 0);
	assert_int_equal(status.pid, child.pid);
	assert_int_equal(status.parent_pid, getpid());
	assert_int_equal(status.threads, 1);
	assert_false(status.kernel_thread);
	assert_int_equal(proc__descendants(getpid(), &pids), 0);
	assert_int_equal(pids.len, 1);
	assert_memory_equal(pids.items, &child.pid, sizeof(child.pid));

	companion__kill(&child);
	assert_int_equal(proc__status(status.pid, &status), -ESRCH);
	assert_int_equal(proc__check_namespace(), 0);
}

static void process_outlives_its_main_thread(void **state)
{
	scoped(companion__kill) struct companion child = spawn(start_thread);
	scoped(maps__free) mapping_list maps = {};
	scoped(strbuf__free) struct strbuf argv = {};
	struct proc_status status = {};

	companion__send(&child, "", 1);
	while (status.state != 'Z')
		assert_int_equal(proc__status(child.pid, &status), 0);
	assert_int_equal(proc__argv(child.pid, &argv), 0);
	assert_string_equal(strbuf__str(&argv), program_invocation_name);
	assert_int_equal(maps__read(child.pid, &maps), 0);
	assert_int_equal(close(mapping__open(child.pid, maps.items)), 0);
}

static void replaced_file_is_never_taken_for_the_mapped_one(void **state)
{
	scoped(companion__kill) struct companion child = {};
	scoped(maps__free) mapping_list maps = {};
	const struct mapping *library;
	u32 pid;

	scratch__write("lib\nrary", "old", 0644);
	child = spawn(map_library);
	pid = child.pid;
	assert_int_equal(link("lib\nrary", "keeps-the-inode"), 0);
	assert_int_equal(unlink("lib\nrary"), 0);
	scratch__write("lib\nrary", "new", 0644);
	library = find_library(pid, &maps);
	assert_true(library->deleted);
	if (geteuid())
		assert_int_equal(mapping__open(pid, library), -ESTALE);
	else
		scratch__assert_holds(mapping__open(pid, library), "old");

	companion__kill(&child);
	assert_int_equal(mapping__open(pid, library), -ESTALE);
	assert_int_equal(unlink("lib\nrary") ?: mkfifo("lib\nrary", 0600), 0);
	assert_int_equal(mapping__open(pid, library), -ESTALE);
}

static void paths_stay_inside_a_changed_root(void **state)
{
	scoped(companion__kill) struct companion child = {};
	scoped(maps__free) mapping_list maps = {};
	struct mapping unreachable;

	scratch__need_root();
	scratch__write("lib\nrary", "inside", 0644);
	assert_int_equal(symlink("/../../lib\nrary", "link") ?: mkfifo("fifo", 0600), 0);
	child = spawn(map_library_in_new_root);
	scratch__assert_holds(proc__open_in_root(child.pid, "/link"), "inside");
	assert_int_equal(proc__open_in_root(child.pid, "/../etc/passwd"), -ENOENT);
	assert_int_equal(proc__open_in_root(child.pid, "/fifo"), -EINVAL);

	/* With no such range in map_files, the path is all there is. */
	unreachable = *find_library(child.pid, &maps);
	unreachable.end++;
	scratch__assert_holds(mapping__open(child.pid, &unreachable), "inside");
}

static void cgroup_subtree_is_listed(void **state)
{
	scoped(vec__release) pid_list pids = {};

	assert_int_equal(mkdir("inner", 0700), 0);
	scratch__write("cgroup.procs", "7\n0\n", 0644);
	scratch__write("inner/cgroup.procs", "8\n9\n", 0644);
	assert_int_equal(proc__in_cgroup(".", &pids), 0);
	assert_int_equal(pids.len, 3);
	assert_memory_equal(pids.items, ((u32[]){ 7, 8, 9 }), 3 * sizeof(u32));
	assert_int_equal(proc__in_cgroup("missing", &pids), -ENOENT);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		scratch__test(status_survives_any_name),
		scratch__test(process_outlives_its_main_thread),
		scratch__test(replaced_file_is_never_taken_for_the_mapped_one),
		scratch__test(paths_stay_inside_a_changed_root),
		scratch__test(cgroup_subtree_is_listed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
