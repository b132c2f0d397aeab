/* SPDX-License-Identifier: MIT */
/* For tests that work on files: each runs in an empty directory of its own. */
#pragma once

#include <fcntl.h>
#include <ftw.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include "base/alloc.h"

#include <cmocka.h>

#define NOBODY 65534

#define scratch__test(test) cmocka_unit_test_setup_teardown(test, scratch__enter, scratch__leave)

static inline int scratch__enter(void **state)
{
	*state = xasprintf("%s/pybpftrace-XXXXXX", getenv("TMPDIR") ?: "/tmp");
	return !mkdtemp(*state) || chmod(*state, 0755) || chdir(*state);
}

static inline int scratch__remove(const char *path, const struct stat *file, int type,
				  struct FTW *place)
{
	return remove(path);
}

static inline int scratch__leave(void **state)
{
	cleanup(free) char *directory = *state;

	return chdir("/") || nftw(directory, scratch__remove, 8, FTW_DEPTH | FTW_PHYS);
}

static inline void scratch__need_root(void)
{
	if (geteuid()) {
		print_message("needs root\n");
		skip();
	}
}

static inline void scratch__write(const char *path, const char *text, mode_t mode)
{
	cleanup(close) int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, mode);

	assert_int_equal(write(fd, text, strlen(text)), strlen(text));
}

/* Closes the descriptor. */
static inline void scratch__assert_holds(int fd, const char *expected)
{
	char text[4096] = {};

	assert_true(read(fd, text, sizeof(text) - 1) >= 0);
	assert_string_equal(text, expected);
	close(fd);
}
