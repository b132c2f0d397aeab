// SPDX-License-Identifier: MIT
/*
 * Finds the table through which the interpreter jumps to the handler of each opcode. It has no
 * symbol in a stripped file, and other arrays of code addresses look like it, so it is known by its
 * shape: the opcodes that the version leaves unused share one handler, and the others have their
 * own.
 */
#include "base/error.h"
#include "python/plan/planner.h"

#define MAX_SECTION_SIZE (16 << 20)
#define MAX_ATTEMPTS	 65536
#define MIN_OWN_PERCENT	 90

struct search {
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

static bool has_shape(struct search *search, const u8 *table)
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
		if (hashmap__slot(&distinct, entry_at(table, opcode))->value++ &&
		    ++shared > search->nr_unused + max_shared)
			return false;
	return true;
}

static void search_section(struct search *search, const char *name)
{
	struct elf_file *elf = search->planner->elf;
	struct elf_range range = elf_file__section(elf, name);
	u64 start = roundup(range.start, sizeof(u64));
	struct reader words =
		elf_file__read_relocated(elf, start, MIN(range.end - start, MAX_SECTION_SIZE));
	struct elf_range text = elf_file__section(elf, ".text");
	size_t run = 0;

	while (reader__left(&words) >= sizeof(u64) && search->attempts < MAX_ATTEMPTS) {
		u64 word = reader__u64(&words);
		const u8 *table;

		run = word && (elf_range__has(text, word) || elf_file__is_code(elf, word)) ? run + 1
											   : 0;
		if (run < NR_OPCODES)
			continue;
		table = words.at - sizeof(search->planner->handlers);
		if (has_shape(search, table)) {
			memcpy(search->planner->handlers, table, sizeof(search->planner->handlers));
			search->matches++;
		}
	}
}

int planner__find_handlers(struct planner *planner)
{
	static const char *const sections[] = { ".data.rel.ro", ".rodata", ".data" };
	struct search search = { .planner = planner };

	/* 255 stands for tracing in some versions, without being an opcode. */
	for (int opcode = 0; opcode < NR_OPCODES - 1; opcode++)
		if (!opcode__name(&planner->plan->version, opcode))
			search.unused[search.nr_unused++] = opcode;
	for (size_t i = 0; i < ARRAY_SIZE(sections) && !search.matches; i++)
		search_section(&search, sections[i]);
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
