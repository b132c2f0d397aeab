/* SPDX-License-Identifier: MIT */
/* From the raw strings of a code object to the name that users see, and to whose code it is. */
#pragma once

#include "base/strbuf.h"

enum code_owner {
	CODE_OWN,
	CODE_LIBRARY, /* the standard library, installed packages and what they generate */
	CODE_IMPORT,  /* the import machinery */
};

struct code_names {
	const char *module; /* "" if the globals have no __name__ */
	const char *qualname;
	const char *file;
	const char *class_name; /* of a generated method; else empty or NULL */
};

/* The `kind` of a bytes object; that of a str is the size of its characters, 1, 2 or 4. */
#define KIND_BYTES 0

/* Appends `size` bytes of a string's data as valid UTF-8. A cut-off character is dropped. */
void names__put_string(struct strbuf *out, const void *data, size_t size, u8 kind);

/* The main script is "__main__" also in the children of multiprocessing. */
const char *names__module(const char *module);

/* Appends "json.loads", "__main__.<module>", or for the main script's functions just "main". */
void names__put_shown(struct strbuf *out, const struct code_names *names);

/* For a main script in a bin directory this reads the file, as process `pid` sees it. */
enum code_owner names__owner(const struct code_names *names, u32 pid);
