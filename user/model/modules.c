// SPDX-License-Identifier: MIT
#include "model/modules.h"

#include <fnmatch.h>

#include "base/alloc.h"
#include "base/text.h"

#define INSTALLED "-packages/"

bool patterns__add(pattern_list *patterns, const char *text, size_t len)
{
	cleanup(free) char *copy = xstrndup(text, len);
	char *rest, *first = strtok_r(copy, LIST_SEPARATORS, &rest);

	for (char *word = first; word; word = strtok_r(NULL, LIST_SEPARATORS, &rest))
		vec__push(patterns, xstrdup(word));
	return first;
}

bool module__is_in(const char *module, const char *const *packages, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		size_t len = strlen(packages[i]);

		if (!strncmp(module, packages[i], len) && (!module[len] || module[len] == '.'))
			return true;
	}
	return false;
}

/* With a dot after each part: "shop.cart." */
static char *dotted_name(const char *module, const char *file)
{
	const char *installed = strstr(file, INSTALLED);
	char *name;

	if (strcmp(module, "__main__") != 0 || !installed || !text__ends_with(file, ".py"))
		return xasprintf("%s.", module);
	installed += strlen(INSTALLED);
	name = xasprintf("%.*s", (int)(strlen(installed) - strlen("py")), installed);
	for (char *slash = name; (slash = strchr(slash, '/'));)
		*slash = '.';
	return name;
}

bool module__matches(const char *pattern, const char *module, const char *file)
{
	cleanup(free) char *name = dotted_name(module, file);

	if (!fnmatch(pattern, name, 0))
		return true;
	for (char *dot; (dot = strrchr(name, '.'));) {
		*dot = '\0';
		if (!fnmatch(pattern, name, 0))
			return true;
	}
	return false;
}
