// SPDX-License-Identifier: MIT
/*
 * Finds the table through which the interpreter jumps to the handler of each opcode. It has no
 * symbol in a stripped file, and other arrays of code addresses look like it, so it is known by its
 * shape: the opcodes that the version leaves unused share one handler, and the others have their
 * own.
 */
#include "base/error.h"
#include "python/plan/planner.h"

#define MAX_ATTEMPTS	65536
#define MIN_OWN_PERCENT 90

struct table_search {
	struct planner *planner;
	u8 unused[NR_OPCODES];
	size_t nr_unused;
	unsigned int attempts, matches;
};

static u64 entry_at(const u8 *table, size_t opcode)
{
	struct reader entry = reader__of(table + opcode * sizeof(u64), sizeof(u64));

	return reader__u64(&entry);
}

static bool is_handler(const struct table_search *search, const u8 *table, size_t opcode)
{
	u64 entry = entry_at(table, opcode);

	return entry && elf_file__is_code(search->planner->elf, entry);
}

static bool has_shape(struct table_search *search, const u8 *table)
{
	scoped(hashmap__drop) struct hashmap distinct = {};
	u64 unknown = entry_at(table, search->unused[0]);
	size_t max_shared = (NR_OPCODES - search->nr_unused) * (100 - MIN_OWN_PERCENT) / 100;
	size_t shared = 0;

	for (size_t i = search->nr_unused; i-- > 1;)
		if (entry_at(table, search->unused[i]) != unknown)
			return false;
	search->attempts++;
	for (size_t opcode = 0; opcode < NR_OPCODES; opcode++)
		if (!is_handler(search, table, opcode) ||
		    (hashmap__slot(&distinct, entry_at(table, opcode))->value++ &&
		     ++shared > search->nr_unused + max_shared))
			return false;
	return true;
}

static void search_section(struct table_search *search, struct elf_range range)
{
	struct planner *planner = search->planner;
	u64 start = roundup(range.start, sizeof(u64));
	struct reader words =
		elf_file__read_relocated(planner->elf, start, range.end - MIN(start, range.end));
	const u8 *first = words.at;

	while (reader__left(&words) >= sizeof(planner->handlers) &&
	       search->attempts < MAX_ATTEMPTS) {
		/* A word that leads to no code rules out every table that would hold it. */
		bool possible = is_handler(search, words.at, NR_OPCODES - 1);

		if (possible && has_shape(search, words.at)) {
			memcpy(planner->handlers, words.at, sizeof(planner->handlers));
			planner->table = start + (u64)(words.at - first);
			search->matches++;
		}
		reader__bytes(&words, possible ? sizeof(u64) : sizeof(planner->handlers));
	}
}

static void search_sections(struct table_search *search, enum section_kind kind)
{
	struct elf_range range;

	for (size_t cursor = 0;
	     elf_file__next_section(search->planner->elf, kind, &cursor, &range);)
		search_section(search, range);
}

int planner__find_handlers(struct planner *planner)
{
	struct table_search search = { .planner = planner };

	/* 255 stands for tracing in some versions, without being an opcode. */
	for (int opcode = 0; opcode < NR_OPCODES - 1; opcode++)
		if (!opcode__name(&planner->plan->version, opcode))
			search.unused[search.nr_unused++] = opcode;
	search_sections(&search, SECTION_VARIABLES);
	if (!search.matches)
		search_sections(&search, SECTION_CONSTANTS);
	if (!search.matches)
		return fail(
			-ENOTSUP,
			"no dispatch table fits the opcodes of %s; a build without computed gotos has none",
			planner->plan->version.text);
	if (search.matches > 1)
		return fail(-ENOTSUP, "%u arrays look like the dispatch table", search.matches);
	return 0;
}

const struct insn *planner__handler(const struct planner *planner, const char *opcode)
{
	int number = opcode__number(&planner->plan->version, opcode);

	return number < 0 ? NULL : listing__at(planner->code, planner->handlers[number]);
}
