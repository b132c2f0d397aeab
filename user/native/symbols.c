// SPDX-License-Identifier: MIT
#include "native/symbols.h"

/* Prefers the name that callers use: read to __libc_read, and either to a local alias. */
static u32 rank(const char *name, bool is_global)
{
	return !is_global << 24 | MIN(strspn(name, "_"), 255) << 16 | strcspn(name, "@");
}

static int compare_symbols(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	return COMPARE(a->address, b->address) ?: COMPARE(b->rank, a->rank);
}

void symbols__add_file(struct symbols *symbols, struct elf_file *elf)
{
	struct elf_symbol symbol;

	for (size_t cursor = 0; elf_file__next_symbol(elf, &cursor, &symbol);)
		/* In a stripped file the next symbol may be far off, so sizes are a must. */
		if (symbol.is_function && symbol.size)
			vec__push(&symbols->all,
				  (struct symbol){ symbol.address, symbol.name,
						   MIN(symbol.size, UINT32_MAX),
						   rank(symbol.name, symbol.is_global) });
	vec__sort(&symbols->all, compare_symbols);
}

void symbols__add_kernel(struct symbols *symbols, FILE *kallsyms)
{
	size_t size = 0;

	/* It holds no NUL, so this reads all of it. */
	if (getdelim(&symbols->names, &size, '\0', kallsyms) < 0)
		return;
	for (char *rest = symbols->names, *line; (line = strsep(&rest, "\n"));) {
		u64 address = strtoull(strsep(&line, " "), NULL, 16);
		const char *type = strsep(&line, " ");
		const char *name = strsep(&line, "\t");

		if (address && name && strpbrk(type, "tTwW"))
			vec__push(&symbols->all,
				  (struct symbol){ address, name, 0, rank(name, *type != 't') });
	}
	vec__sort(&symbols->all, compare_symbols);
}

const char *symbols__find(const struct symbols *symbols, u64 address)
{
	size_t below = vec__count_while(&symbols->all, symbol, symbol->address <= address);
	const struct symbol *found = below ? &symbols->all.items[below - 1] : NULL;

	return found && (!found->size || address - found->address < found->size) ? found->name
										 : NULL;
}

void symbols__free(struct symbols *symbols)
{
	vec__free(&symbols->all);
	free(take(symbols->names));
}
