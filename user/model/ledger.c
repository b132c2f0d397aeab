// SPDX-License-Identifier: MIT
#include "model/ledger.h"

void ledger__change(struct ledger *ledger, stack_ref stack, s64 bytes, u64 ts)
{
	struct ledger_entry *entry = vec__slot(&ledger->by_stack, stack);

	if (entry->peak != ledger->peaks)
		*entry = (struct ledger_entry){ entry->held, entry->held, ledger->peaks };
	if (bytes < 0 && -(u64)bytes > entry->held)
		bytes = -(s64)entry->held;
	entry->held += bytes;
	ledger->total += bytes;
	if (ledger->total > ledger->peak_bytes) {
		ledger->peak_bytes = ledger->total;
		ledger->peak_ts = ts;
		ledger->peaks++;
	}
}

u64 ledger__at_peak(const struct ledger *ledger, stack_ref stack)
{
	const struct ledger_entry *entry = &ledger->by_stack.items[stack];

	return entry->peak == ledger->peaks ? entry->held_at_peak : entry->held;
}

struct profile *ledger__profile(const struct ledger *ledger, struct catalog *catalog, bool by_line)
{
	struct profile *profile = profile__new(catalog);
	struct profile_root *root = profile__root(profile, 0, 0);
	struct frame outside = { catalog__outside_mark(catalog), 0 };

	profile->mode = CALLS_SAMPLED;
	root->label = catalog__add_string(catalog, "peak");
	for (stack_ref ref = 0; ref < ledger->by_stack.len; ref++) {
		struct stack stack =
			ref ? catalog__stack(catalog, ref) : (struct stack){ &outside, 1 };
		struct node_stats stats = { .samples = ledger__at_peak(ledger, ref) };
		node_ref node = root->node;

		for (size_t i = 0; stats.samples && i < stack.len; i++) {
			node = profile__child(profile, node, stack.frames[i].function,
					      by_line ? stack.frames[i].line : 0);
			profile__add(profile, node, &stats, NULL);
		}
	}
	return profile;
}
