// SPDX-License-Identifier: MIT
#include "native/symbols.h"

#define READ_CHUNK 65536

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
	struct strbuf *text = &symbols->names;

	while (!feof(kallsyms) && !ferror(kallsyms)) {
		size_t size = fread(strbuf__reserve(text, READ_CHUNK), 1, READ_CHUNK, kallsyms);

		strbuf__truncate(text, text->len + size);
	}
	for (char *rest = text->data, *line; (line = strsep(&rest, "\n"));) {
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
	const struct symbol *found = NULL;

	for (size_t low = 0, high = symbols->all.len; low < high;) {
		size_t middle = (low + high) / 2;

		if (symbols->all.items[middle].address > address) {
			high = middle;
		} else {
			found = &symbols->all.items[middle];
			low = middle + 1;
		}
	}
	return found && (!found->size || address - found->address < found->size) ? found->name
										 : NULL;
}

void symbols__free(struct symbols *symbols)
{
	vec__free(&symbols->all);
	strbuf__free(&symbols->names);
}
