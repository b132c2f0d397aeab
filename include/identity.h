/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * What tells apart two functions of one name, file and line. BPF and user space both work it out.
 *
 * - The body is a hash of a function's constants, its names, and its bytecode or, where that has
 *   columns, its line table. Lambdas, comprehensions and generated functions have one.
 * - The class of a generated method is the one, among those of its first argument, that has it
 *   under its own name, bare or in a wrapper.
 *
 * A function is generated if its file is one like "<string>". No "<module>" has a body, so all that
 * eval() runs from one place shares a row.
 */
#pragma once

#include "layout.h"

/* With the image in a key of `codes`: the key's address is a hash of all that names a function. */
#define BY_NAME (1ULL << 32)

#define BODY_ITEMS 16 /* of each tuple */
#define BODY_WORDS 4  /* of each string */

#define MAX_CLASSES 64 /* of an object */
#define MAX_CELLS   4  /* of a wrapper */

/* With the name of the class, the module of its methods. */
#define NAMEDTUPLE_MODULE "namedtuple_"

#define TYPE_HAS_SIZE (TYPE_IS_LONG | TYPE_IS_TUPLE)

/* The C API fixes where these members lie after their neighbours. */
#define NAME_TO_SIZE 8
#define BASE_TO_DICT 8
#define BASE_TO_MRO  88
#define FILE_TO_NAME 8 /* in code: the name that is not qualified */

static inline __u64 identity__mix(__u64 hash, __u64 word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15;
	return hash ^ hash >> 32;
}
