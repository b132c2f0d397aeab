// SPDX-License-Identifier: MIT
#include "http/headers.h"

#include <ctype.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/error.h"
#include "base/text.h"

#define MAX_FILE_SIZE (64 << 10)

static bool is_name(const char *text)
{
	for (const char *at = text; *at; at++)
		if (!isalnum((u8)*at) && !strchr("-_.", *at))
			return false;
	return *text;
}

static bool is_value(const char *text)
{
	for (const char *at = text; *at; at++)
		if ((u8)*at < ' ' && *at != '\t')
			return false;
	return *text;
}

int headers__add(header_list *headers, const char *name, const char *value, const char *origin)
{
	cleanup(free) char *bare_name = text__trimmed(name, SIZE_MAX);
	cleanup(free) char *bare_value = text__trimmed(value ?: "", SIZE_MAX);

	if (!is_name(bare_name) || !is_value(bare_value))
		return fail(-EINVAL, "%s is not a header with a name and a value on one line",
			    origin);
	vec__push(headers, xasprintf("%s: %s", bare_name, bare_value));
	return 0;
}

static int add_line(header_list *headers, char *line, const char *path, u32 number)
{
	cleanup(free) char *origin = xasprintf("line %u of %s", number, path);
	const char *name = strsep(&line, ":");
	int err = headers__add(headers, name, line, origin);

	if (err)
		error__remedy("write it as 'Authorization: Bearer TOKEN'");
	return err;
}

int headers__read_file(header_list *headers, const char *path)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC), err = 0;
	cleanup(fclose) FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
	cleanup(free) char *line = NULL;
	struct stat status;
	size_t size = 0;

	if (!file || fstat(fd, &status))
		return fail_errno("cannot read %s", path);
	if (!S_ISREG(status.st_mode) || status.st_size > MAX_FILE_SIZE)
		return fail(-EINVAL, "%s is not a regular file of at most 64 KiB", path);
	for (u32 number = 1; !err && getline(&line, &size, file) > 0; number++) {
		char first = *text__skip_blanks(line);

		if (first && first != '#')
			err = add_line(headers, line, path, number);
	}
	return err;
}

static void unescape(char *text)
{
	for (const char *from = text; (*text = *from); from++, text++) {
		if (*from != '%' || !isxdigit((u8)from[1]) || !isxdigit((u8)from[2]))
			continue;
		*text = (char)strtoul((char[]){ from[1], from[2], 0 }, NULL, 16);
		from += 2;
	}
}

int headers__read_variable(header_list *headers, const char *variable)
{
	cleanup(free) char *copy = xstrdup(getenv(variable) ?: "");
	cleanup(free) char *origin = xasprintf("a part of %s", variable);
	int err = 0;

	for (char *rest = copy, *value; !err && (value = strsep(&rest, ","));) {
		const char *name = strsep(&value, "=");

		if (value)
			unescape(value);
		if (value || *text__skip_blanks(name))
			err = headers__add(headers, name, value, origin);
	}
	if (err)
		error__remedy("write it as 'Authorization=Bearer%%20TOKEN,Name=value'");
	return err;
}

void headers__free(header_list *headers)
{
	vec__free_all(headers);
}
