/* SPDX-License-Identifier: MIT */
/* The functions of a library that --native LIB:PAT asks for, and where each begins and ends. */
#pragma once

#include "arch/insn.h"

struct native_function {
	char *name;
	char *refusal; /* why it cannot be probed, or NULL */
	u64 entry;     /* a file offset, as are the exits */
	address_vec exits;
};

typedef VEC(struct native_function) native_function_list;

/* Is LIB the file's name, with or without what follows a dot or a dash? It may be a glob. */
bool native_pattern__matches_file(const char *pattern, const char *path);

/* Appends those that PAT matches, mangled or not, unless the list has them. Returns how many match.
 */
int native_functions__find(int fd, const char *pattern, native_function_list *functions);
void native_functions__free(native_function_list *functions);
