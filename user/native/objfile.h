/* SPDX-License-Identifier: MIT */
/*
 * A file of code, shared by all processes that map it. It stays open, so that it can be read after
 * they have died; nothing of it is read until a stack leads into it.
 */
#pragma once

#include "base/hashmap.h"
#include "model/catalog.h"
#include "native/debuginfo.h"

/* What a piece of code means to someone who reads a Python stack. */
enum code_role {
	CODE_OTHER,
	CODE_LIBC,
	CODE_GLUE, /* ctypes, cffi and libffi, which only pass a call on */
	CODE_INTERPRETER,
	CODE_EVAL_LOOP,
};

/* What is known about one address. */
struct code_place {
	Dwarf_Frame *rules; /* NULL if the file has none for it */
	enum code_role role;
	bool is_entry_point;   /* without rules, as in programs built for an old glibc */
	function_ref function; /* 0 until it is needed */
};

struct objfile;

/*
 * Takes the descriptor, which is negative if the file could not be opened. `shared` holds the
 * objfiles that are in use, and is empty again once the last is released.
 */
struct objfile *objfile__get(struct hashmap *shared, int fd, const char *path);
struct objfile *objfile__hold(struct objfile *objfile);
void objfile__release(struct objfile *objfile);

/* The file's own address for the byte at `offset`, or the offset if the file cannot be read. */
u64 objfile__address(struct objfile *objfile, u64 offset);

/* Valid until the next call. */
struct code_place *objfile__place(struct objfile *objfile, u64 address);

/* As arch__frame_size(), for the function around the address. */
u64 objfile__frame_size(struct objfile *objfile, u64 address);

/*
 * Its symbol or, without one, "library+0x1234": where its function starts, so that a profile adds
 * up, or with `exact` the address itself.
 */
function_ref objfile__function(struct objfile *objfile, u64 address, bool exact,
			       const struct file_source *files, struct catalog *catalog);
