// SPDX-License-Identifier: MIT
#include "agent/program.h"

#include <ctype.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

#define MAX_LENGTH 64

/* Without its directory, and without the colon or brackets of a title like "gunicorn: worker". */
static char *name_of(const char *word)
{
	const char *slash = strrchr(word, '/');
	size_t len;

	word = slash && slash[1] ? slash + 1 : word;
	word += *word == '[';
	len = MIN(strcspn(word, ":]"), MAX_LENGTH);
	while (len && (word[len] & 0xc0) == 0x80)
		len--;
	return len ? xstrndup(word, len) : xstrdup("python");
}

/* "python", "python3.13t", "python3.11-dbg", or Red Hat's "platform-python". */
static bool is_interpreter(const char *name)
{
	const char *word = strcasestr(name, "python");

	return word && (!word[strlen("python")] || isdigit((u8)word[strlen("python")])) &&
	       !text__ends_with(name, ".py");
}

/* The script or module among an interpreter's arguments, or NULL. */
static const char *find_script(char **rest)
{
	for (const char *word; (word = strtok_r(NULL, BLANKS, rest));) {
		const char *option =
			word[0] == '-' && word[1] != '-' ? strpbrk(word, "cmWX") : NULL;
		const char *value;

		if (word[0] != '-')
			return word;
		if (!word[1] || (option && *option == 'c'))
			return NULL;
		if (!option && strcmp(word, "--check-hash-based-pycs") != 0)
			continue;
		value = option && option[1] ? option + 1 : strtok_r(NULL, BLANKS, rest);
		if (option && *option == 'm')
			return value;
	}
	return NULL;
}

char *program__name(const char *command)
{
	cleanup(free) char *copy = xstrdup(command);
	char *rest = NULL;
	cleanup(free) char *first = name_of(strtok_r(copy, BLANKS, &rest) ?: "");
	const char *script = is_interpreter(first) ? find_script(&rest) : NULL;

	return script ? name_of(script) : take(first);
}
