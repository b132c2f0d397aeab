/* SPDX-License-Identifier: MIT */
/* A growing array of any type. Zeroed, it is empty. */
#pragma once

#include "base/base.h"

#define VEC(type)                \
	struct {                 \
		type *items;     \
		size_t len, cap; \
	}

/* Room for `needed` items; what is new is zeroed. */
void *vec__grow(void *items, size_t *cap, size_t needed, size_t item_size);

#define vec__reserve(vec, needed)                                                     \
	((size_t)(needed) > (vec)->cap                                                \
		 ? (void)((vec)->items = vec__grow((vec)->items, &(vec)->cap, needed, \
						   sizeof(typeof(*(vec)->items))))    \
		 : (void)0)

/* Appends a value, which may be a compound literal. */
#define vec__push(vec, ...)                                  \
	({                                                   \
		typeof(*(vec)->items) item_ = (__VA_ARGS__); \
		vec__reserve(vec, (vec)->len + 1);           \
		(vec)->items[(vec)->len++] = item_;          \
		(void)0;                                     \
	})

/* A pointer to item `index` of a vector used as a table, which grows with zeroes to hold it. */
#define vec__slot(vec, index)                             \
	({                                                \
		size_t index_ = (index);                  \
		vec__reserve(vec, index_ + 1);            \
		(vec)->len = MAX((vec)->len, index_ + 1); \
		&(vec)->items[index_];                    \
	})

#define vec__last(vec) (&(vec)->items[(vec)->len - 1])

#define vec__sort(vec, compare)                                                               \
	((vec)->len ? qsort((vec)->items, (vec)->len, sizeof(typeof(*(vec)->items)), compare) \
		    : (void)0)

/* Declares `item`, a pointer to each in turn. */
#define vec__for_each(vec, item)                                                                   \
	for (typeof(&*(vec)->items) item = (vec)->items; item && item < (vec)->items + (vec)->len; \
	     item++)

/* How many items meet a condition that only some first ones do. It declares `item` for that. */
#define vec__count_while(vec, item, condition)                                \
	({                                                                    \
		size_t low_ = 0, high_ = (vec)->len;                          \
		while (low_ < high_) {                                        \
			size_t middle_ = (low_ + high_) / 2;                  \
			typeof(&*(vec)->items) item = &(vec)->items[middle_]; \
			if (condition)                                        \
				low_ = middle_ + 1;                           \
			else                                                  \
				high_ = middle_;                              \
		}                                                             \
		low_;                                                         \
	})

#define vec__free(vec) (free((vec)->items), (vec)->items = NULL, (vec)->len = (vec)->cap = 0)

/* First passes a pointer to each item to `release`; vec__free_all() calls free() on each. */
#define vec__free_with(vec, release)      \
	do {                              \
		vec__for_each(vec, each_) \
			release(each_);   \
		vec__free(vec);           \
	} while (0)
#define vec__free_all(vec) vec__free_with(vec, free_guard)

/* Frees a local vector at the end of its scope: `scoped(vec__release) VEC(int) pids = {};` */
#define vec__release free_guard
