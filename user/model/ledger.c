// SPDX-License-Identifier: MIT
#include "model/ledger.h"

/* For an entry that is about to change. */
static struct ledger_entry *entry_of(struct ledger *ledger, stack_ref stack)
{
	struct ledger_entry *entry = vec__slot(&ledger->by_stack, stack);

	if (entry->peak != ledger->peaks)
		*entry = (struct ledger_entry){ entry->held, entry->held, ledger->peaks };
	return entry;
}

static void change(struct ledger *ledger, stack_ref stack, s64 bytes, u64 ts)
{
	struct ledger_entry *entry = entry_of(ledger, stack);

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

/* Reuse is found out late, so it may have been a fact at the peak already. */
static void hand_over(struct ledger *ledger, const struct reuse_event *reuse, stack_ref stack)
{
	struct ledger_entry *entry = entry_of(ledger, reuse->from);
	u64 held = MIN(reuse->bytes, entry->held);
	u64 at_peak =
		reuse->since_ns <= ledger->peak_ts ? MIN(reuse->bytes, entry->held_at_peak) : 0;

	entry->held -= held;
	entry->held_at_peak -= at_peak;
	entry = entry_of(ledger, stack);
	entry->held += held;
	entry->held_at_peak += at_peak;
}

static void add_growth(struct ledger *ledger, struct catalog *catalog, const struct event *event)
{
	struct growth_event what = event->growth;

	what.type = what.type ? catalog__add_string(catalog, what.type) : NULL;
	what.holder = what.holder ? catalog__add_string(catalog, what.holder) : NULL;
	vec__push(&ledger->growth, (struct holding){ event->stack, what });
}

void ledger__add(struct ledger *ledger, struct catalog *catalog, const struct event *event)
{
	switch (event->kind) {
	case EVENT_START:
		ledger->of_growth = event->start.extra_events & EXTRA_GROWTH;
		break;
	case EVENT_MEMORY:
		change(ledger, event->stack, event->memory.bytes, event->ts);
		break;
	case EVENT_REUSE:
		hand_over(ledger, &event->reuse, event->stack);
		break;
	case EVENT_GROWTH:
		add_growth(ledger, catalog, event);
		break;
	case EVENT_REQUEST:
		ledger->growth.len = 0;
		break;
	default:
		break;
	}
}

void ledger__list(const struct ledger *ledger, holding_list *holdings)
{
	if (ledger->of_growth) {
		vec__for_each(&ledger->growth, holding)
			vec__push(holdings, *holding);
		return;
	}
	for (stack_ref stack = 0; stack < ledger->by_stack.len; stack++) {
		const struct ledger_entry *entry = &ledger->by_stack.items[stack];
		u64 bytes = entry->peak == ledger->peaks ? entry->held_at_peak : entry->held;

		if (bytes)
			vec__push(holdings, (struct holding){ stack, .what.bytes = bytes });
	}
}

struct profile *ledger__profile(const struct ledger *ledger, struct catalog *catalog, bool by_line)
{
	struct profile *profile = profile__new(catalog);
	struct profile_root *root = profile__root(profile, 0, 0);
	scoped(vec__release) holding_list holdings = {};

	profile->mode = CALLS_SAMPLED;
	root->label = catalog__add_string(catalog, ledger->of_growth ? "growth" : "peak");
	ledger__list(ledger, &holdings);
	vec__for_each(&holdings, holding)
		profile__add_stack(profile, root->node, holding->stack, by_line,
				   &(struct node_stats){ .samples = holding->what.bytes });
	return profile;
}
