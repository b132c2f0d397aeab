// SPDX-License-Identifier: MIT
#include "python/live/names.h"

#include <ctype.h>
#include <limits.h>

#include "base/alloc.h"
#include "base/reader.h"
#include "base/text.h"
#include "identity.h"
#include "proc/maps.h"

#define MAIN "__main__"

/* What installers write for an entry point is well below this. */
#define MAX_LAUNCHER_SIZE 2048

void names__put_string(struct strbuf *out, const void *data, size_t size, u8 kind)
{
	struct reader reader = reader__of(data, size);

	if (kind != 1 && kind != 2 && kind != 4) {
		text__put_bytes(out, data, size);
		return;
	}
	while (reader__left(&reader) >= kind)
		text__put_codepoint(out, reader__uint(&reader, kind));
}

const char *names__module(const char *module)
{
	return strcmp(module, "__mp_main__") == 0 ? MAIN : module;
}

static bool in_main(const struct code_names *names)
{
	return strcmp(names__module(names->module), MAIN) == 0;
}

static bool is_of_namedtuple(const struct code_names *names)
{
	return text__starts_with(names->module, NAMEDTUPLE_MODULE) && names->file[0] == '<' &&
	       strcmp(names->qualname, "<module>") != 0;
}

void names__put_shown(struct strbuf *out, const struct code_names *names)
{
	const char *dot = strrchr(names->qualname, '.');

	if (is_of_namedtuple(names)) {
		strbuf__printf(out, "%s.%s", names->module + strlen(NAMEDTUPLE_MODULE),
			       names->qualname[0] == '<' ? "__new__" : names->qualname);
		return;
	}
	if (*names->module && (!in_main(names) || strcmp(names->qualname, "<module>") == 0))
		strbuf__printf(out, "%s.", names__module(names->module));
	if (names->class_name && *names->class_name)
		strbuf__printf(out, "%s.%s", names->class_name, dot ? dot + 1 : names->qualname);
	else
		strbuf__puts(out, names->qualname);
}

static bool is_import_machinery(const char *file)
{
	return text__starts_with(file, "<frozen importlib._bootstrap") ||
	       strcmp(file, "<frozen zipimport>") == 0 ||
	       text__ends_with(file, "/importlib/_bootstrap.py") ||
	       text__ends_with(file, "/importlib/_bootstrap_external.py");
}

/* Code without a file: "<string>", "<frozen os>", "<attrs generated init Point>". */
static bool is_made_by_library(const struct code_names *names)
{
	if (text__starts_with(names->file, "<frozen ") || strstr(names->file, " generated "))
		return true;
	if (*names->module && !in_main(names))
		return true;
	/*
	 * The methods of a dataclass get the globals of the class's module. They are named
	 * __create_fn__.<locals>.__init__, or before 3.11 just __init__.
	 */
	return strcmp(names->file, "<string>") == 0 && text__starts_with(names->qualname, "__") &&
	       text__ends_with(names->qualname, "__");
}

/* Below lib/python3.13t, lib64/python2.7 or lib/python311.zip. */
static bool in_standard_library(const char *file)
{
	static const char *const prefixes[] = { "/lib/python", "/lib64/python" };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		for (const char *at = file; (at = strstr(at, prefixes[i]));) {
			at += strlen(prefixes[i]);
			if (!isdigit((u8)at[0]) || !(at[1] == '.' || isdigit((u8)at[1])))
				continue;
			at += strspn(at, "0123456789.t");
			if (*at == '/' || text__starts_with(at, "zip/"))
				return true;
		}
	}
	return false;
}

static bool in_directory(const char *file, const char *name)
{
	size_t len = strlen(name);

	for (const char *at = file; (at = strstr(at, name)); at += len)
		if ((at == file || at[-1] == '/') && at[len] == '/')
			return true;
	return false;
}

static int open_script(u32 pid, const char *file)
{
	cleanup(free) char *link = xasprintf("/proc/%u/cwd", pid);
	cleanup(free) char *path = NULL;
	char directory[PATH_MAX] = "";
	int fd;

	if (file[0] != '/' && readlink(link, directory, sizeof(directory) - 1) < 0)
		return -1;
	path = xasprintf("%s/%s", directory, file);
	fd = proc__open_in_root(pid, path);
	/* A short-lived process is gone by now, and most likely shared the tracer's root. */
	return fd < 0 ? proc__open_in_root(getpid(), path) : fd;
}

/* Its place does not tell a launcher from a user's script. Its boilerplate for Windows does. */
static bool is_entry_point(u32 pid, const char *file)
{
	cleanup(close) int fd = open_script(pid, file);
	char text[MAX_LAUNCHER_SIZE + 1];
	ssize_t size = fd < 0 ? -1 : read(fd, text, MAX_LAUNCHER_SIZE);

	if (size < 0 || size == MAX_LAUNCHER_SIZE)
		return false;
	text[size] = '\0';
	return strstr(text, "# EASY-INSTALL-") ||
	       (strstr(text, "sys.argv[0]") && strstr(text, ".exe") && strstr(text, "sys.exit("));
}

enum code_owner names__owner(const struct code_names *names, u32 pid)
{
	const char *file = names->file;
	bool library;

	if (is_import_machinery(file))
		return CODE_IMPORT;
	if (file[0] == '<')
		library = is_made_by_library(names);
	else
		library =
			in_standard_library(file) || in_directory(file, "site-packages") ||
			in_directory(file, "dist-packages") ||
			(in_main(names) && in_directory(file, "bin") && is_entry_point(pid, file));
	return library ? CODE_LIBRARY : CODE_OWN;
}
