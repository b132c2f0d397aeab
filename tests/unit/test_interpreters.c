// SPDX-License-Identifier: MIT
/* The cache of files, on copies of Debian's interpreter that this process maps but never runs. */
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

#include "python/live/interpreters.h"
#include "scratch.h"

#define PYTHON "/usr/bin/python3"

/* Writes in place, so that the inode number stays, as it does when one is reused. */
static void overwrite(const char *path, const char *source)
{
	cleanup(close) int from = open(source, O_RDONLY);
	cleanup(close) int to = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0755);

	assert_true(sendfile(to, from, NULL, INT32_MAX) > 0);
}

static int find_with(struct interpreter_cache *cache, const char *path, struct py_process *process)
{
	cleanup(close) int fd = open(path, O_RDONLY);
	void *page = mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);
	int err;

	assert_ptr_not_equal(page, MAP_FAILED);
	err = interpreter_cache__find(cache, getpid(), process);
	munmap(page, 1);
	return err;
}

static void a_file_is_planned_once_and_outlives_the_cache(void **state)
{
	scoped(py_process__release) struct py_process first = {}, second = {};
	struct interpreter_cache *cache = interpreter_cache__new(SOURCE_NONE);
	struct stat file;

	assert_int_equal(find_with(cache, PYTHON, &first), 0);
	assert_int_equal(find_with(cache, PYTHON, &second), 0);
	interpreter_cache__free(cache);
	assert_ptr_equal(first.interpreter, second.interpreter);
	assert_true(second.interpreter && second.interpreter->plan->version.major == 3 &&
		    !fstat(second.interpreter->fd, &file));
}

static void an_inode_number_is_not_trusted(void **state)
{
	cleanup(interpreter_cache__free) struct interpreter_cache *cache =
		interpreter_cache__new(SOURCE_NONE);
	struct py_process process = {};

	overwrite("library", "/bin/true");
	assert_int_equal(find_with(cache, "library", &process), -ENOEXEC);
	overwrite("library", PYTHON);
	assert_int_equal(find_with(cache, "library", &process), 0);
	py_process__release(&process);
	overwrite("library", "/bin/true");
	assert_int_equal(find_with(cache, "library", &process), -ENOEXEC);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_file_is_planned_once_and_outlives_the_cache),
		scratch__test(an_inode_number_is_not_trusted),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
