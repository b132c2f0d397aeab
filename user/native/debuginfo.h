/* SPDX-License-Identifier: MIT */
/* Finds the installed file that holds the symbols of a stripped one. It never asks a server. */
#pragma once

#include <elfutils/libdw.h>

#include "elf/elf.h"

/* A tree of files. `open` returns the descriptor of a regular file, or a negative number. */
struct file_source {
	int (*open)(void *context, const char *path);
	void *context;
};

DEFINE_CLEANUP(Elf *, elf_end)

/* By build id, then by .gnu_debuglink, in the places where gdb looks. NULL if none matches. */
struct elf_file *debuginfo__find(Elf *stripped, const char *path, const struct file_source *files);
