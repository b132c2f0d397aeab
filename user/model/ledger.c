// SPDX-License-Identifier: MIT
#include "model/ledger.h"

void ledger__change(struct ledger *ledger, stack_ref stack, s64 bytes, u64 ts)
{
	struct ledger_entry *entry = vec__slot(&ledger->by_stack, stack);

	if (entry->peak != ledger->peaks)
		*entry = (struct ledger_entry){ entry->held, entry->held, ledger->peaks };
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
