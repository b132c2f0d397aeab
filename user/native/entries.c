// SPDX-License-Identifier: MIT
#include "native/entries.h"

#include <fnmatch.h>

#include "base/alloc.h"
#include "base/error.h"
#include "elf/sites.h"
#include "native/demangle.h"

#define MAX_MATCHES 4096

bool native_pattern__matches_file(const char *pattern, const char *path)
{
	cleanup(free) char *library = xstrndup(pattern, strcspn(pattern, ":"));
	cleanup(free) char *versioned = xasprintf("%s[.-]*", library);
	const char *name = strchr(library, '/') ? path : basename(path);

	return !fnmatch(library, name, 0) || !fnmatch(versioned, name, 0);
}

static int find_sites(struct elf_file *elf, const struct elf_symbol *symbol,
		      struct native_function *function)
{
	if (symbol->is_indirect)
		return fail(-ENOTSUP, "the loader chooses its code at run time");
	return elf_file__entry_site(elf, symbol->address, &function->entry)
		       ?: elf_file__exit_sites(elf, symbol->address, &function->exits);
}

static bool is_listed(const native_function_list *functions, const struct native_function *new)
{
	vec__for_each(functions, function)
		if (new->entry ? function->entry == new->entry : !strcmp(function->name, new->name))
			return true;
	return false;
}

static void native_function__free(struct native_function *function)
{
	free(function->name);
	free(function->refusal);
	vec__free(&function->exits);
}

int native_functions__find(int fd, const char *pattern, native_function_list *functions)
{
	cleanup(elf_file__free) struct elf_file *elf = NULL;
	scoped(strbuf__free) struct strbuf name = {};
	const char *glob = strchr(pattern, ':') + 1;
	int matches = 0, err = elf_file__open(fd, &elf);
	struct elf_symbol symbol;

	for (size_t cursor = 0; !err && elf_file__next_symbol(elf, &cursor, &symbol);) {
		struct native_function function = {};

		if (!symbol.is_function || strstr(symbol.name, ".cold"))
			continue;
		strbuf__truncate(&name, 0);
		demangle__put(&name, symbol.name);
		if (fnmatch(glob, strbuf__str(&name), 0) && fnmatch(glob, symbol.name, 0))
			continue;
		if (functions->len == MAX_MATCHES)
			return fail(-E2BIG, "only the first %d functions are traced", MAX_MATCHES);
		matches++;
		function.name = strbuf__detach(&name);
		if (find_sites(elf, &symbol, &function))
			function.refusal = xstrdup(error__message());
		if (is_listed(functions, &function))
			native_function__free(&function);
		else
			vec__push(functions, function);
	}
	return err ?: matches;
}

void native_functions__free(native_function_list *functions)
{
	vec__free_with(functions, native_function__free);
}
