/* SPDX-License-Identifier: MIT */
/* Integer names, small macros and scope guards that every module uses. */
#pragma once

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int32_t s32;
typedef int64_t s64;

#define ARRAY_SIZE(array)		    (sizeof(array) / sizeof((array)[0]))
#define container_of(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))
#define printf_like(format_at, args_at)	    __attribute__((format(printf, format_at, args_at)))

/* The result that qsort() wants, for any two numbers. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/*
 * Scope guards. After DEFINE_CLEANUP(struct plan *, plan__free), a variable declared as
 * `cleanup(plan__free) struct plan *plan` is freed when it goes out of scope, unless it is NULL
 * or was handed on with take().
 */
#define cleanup(release) __attribute__((__cleanup__(release##_guard)))
#define DEFINE_CLEANUP(type, release)                 \
	static inline void release##_guard(type *ptr) \
	{                                             \
		if (*ptr)                             \
			release(*ptr);                \
	}

/* The same for a struct that lives in the variable itself, such as a strbuf or a hashmap. */
#define scoped(release) __attribute__((__cleanup__(release)))

#define take(variable)                                \
	({                                            \
		typeof(variable) taken_ = (variable); \
		(variable) = NULL;                    \
		taken_;                               \
	})

static inline void free_guard(void *ptr)
{
	free(*(void **)ptr);
}

static inline void close_guard(const int *fd)
{
	if (*fd >= 0)
		close(*fd);
}

static inline int take_fd(int *fd)
{
	int taken = *fd;

	*fd = -1;
	return taken;
}

DEFINE_CLEANUP(FILE *, fclose)
