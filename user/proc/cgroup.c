// SPDX-License-Identifier: MIT
#include "proc/cgroup.h"

#include <linux/magic.h>
#include <sys/vfs.h>

#include "base/alloc.h"
#include "base/error.h"
#include "base/text.h"

static bool is_cgroup(const char *directory)
{
	struct statfs filesystem;

	return !statfs(directory, &filesystem) && filesystem.f_type == CGROUP2_SUPER_MAGIC;
}

/* `mount` is a line of mountinfo. A container's may show only the part below its `root`. */
static char *find_in_mount(const char *mount, const char *path)
{
	cleanup(free) char *root = NULL;
	cleanup(free) char *point = NULL;
	cleanup(free) char *directory = NULL;
	size_t len;

	if (!strstr(mount, " - cgroup2 ") ||
	    sscanf(mount, "%*s %*s %*s %ms %ms", &root, &point) != 2)
		return NULL;
	len = strcmp(root, "/") ? strlen(root) : 0;
	if (len && (!text__starts_with(path, root) || (path[len] && path[len] != '/')))
		return NULL;
	directory = xasprintf("%s/%s", point, path + len + (path[len] == '/'));
	return is_cgroup(directory) ? take(directory) : NULL;
}

static char *find_mounted(const char *path)
{
	cleanup(fclose) FILE *mounts = fopen("/proc/self/mountinfo", "re");
	cleanup(free) char *line = NULL;
	char *directory = NULL;
	size_t size = 0;

	while (mounts && !directory && getline(&line, &size, mounts) > 0)
		directory = find_in_mount(line, path);
	return directory;
}

int cgroup__find(const char *name, char **directory)
{
	cleanup(free) char *lines = xasprintf("\n%s", text__skip_blanks(name));
	char *path = strstr(lines, "\n0::");

	if (!path && !lines[1])
		return fail(-EINVAL, "the value is empty");
	if (!path && lines[1 + strspn(lines + 1, "0123456789")] == ':') {
		error__set("'%s' is a cgroup of version 1", name);
		error__remedy("give the line of /proc/PID/cgroup that starts with 0::");
		return -EINVAL;
	}
	if (!path) {
		/* Below the mount, a stray "." would stand for every process. */
		bool as_given = name[0] == '.' || is_cgroup(name);

		*directory = (as_given ? NULL : find_mounted(name)) ?: xstrdup(name);
		return 0;
	}
	path += strlen("\n0::");
	path[strcspn(path, "\r\n")] = '\0';
	*directory = find_mounted(path);
	return *directory ? 0 : fail(-ENOENT, "no cgroup2 mount has the cgroup %s", path);
}
