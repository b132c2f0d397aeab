// SPDX-License-Identifier: MIT
#include "view/memory.h"

#include "base/alloc.h"
#include "base/error.h"
#include "base/units.h"
#include "view/describe.h"
#include "view/jsonl.h"
#include "view/table.h"

#define DEFAULT_ROWS 20
#define OUTSIDE	     "<outside Python>"

struct memory_view {
	struct sink sink;
	const struct catalog *catalog;
	struct ledger *ledger;
	size_t limit;
	struct output *out;
	u64 start_ts;
};

struct holding {
	stack_ref stack;
	u64 bytes;
};

typedef VEC(struct holding) holding_list;

static int compare_holdings(const void *left, const void *right)
{
	const struct holding *a = left, *b = right;

	return COMPARE(b->bytes, a->bytes) ?: COMPARE(a->stack, b->stack);
}

static void list_holdings(const struct ledger *ledger, holding_list *holdings)
{
	for (stack_ref stack = 0; stack < ledger->by_stack.len; stack++)
		if (ledger__at_peak(ledger, stack))
			vec__push(holdings,
				  (struct holding){ stack, ledger__at_peak(ledger, stack) });
	vec__sort(holdings, compare_holdings);
}

static int print_json(const struct ledger *ledger, const struct catalog *catalog,
		      const holding_list *holdings, struct output *out)
{
	struct json json = json__open_line(&out->buf, "peak");

	json__uint(&json, "ts_ns", ledger->peak_ts);
	json__uint(&json, "bytes", ledger->peak_bytes);
	json__close_line(&json);
	vec__for_each(holdings, holding) {
		const struct function *culprit = describe__culprit(catalog, holding->stack);

		json = json__open_line(&out->buf, "allocation");
		json__uint(&json, "bytes", holding->bytes);
		json__string(&json, "function", culprit ? culprit->name : OUTSIDE);
		jsonl__put_stack(&json, "stack", catalog, holding->stack);
		json__close_line(&json);
		output__commit(out);
	}
	return output__flush(out);
}

static const struct column columns[] = {
	{ "bytes", "HELD", COLUMN_SIZE, 0 },	    { "percent", "SHARE", COLUMN_PERCENT, 0 },
	{ "function", "FUNCTION", COLUMN_TEXT, 0 }, { "line", "LINE", COLUMN_ID, 0 },
	{ "path", "STACK", COLUMN_TEXT, 0 },
};

static void add_row(struct table *table, const struct catalog *catalog, struct holding holding,
		    u64 peak)
{
	const struct function *culprit = describe__culprit(catalog, holding.stack);
	struct stack stack = catalog__stack(catalog, holding.stack);
	scoped(strbuf__free) struct strbuf path = {};
	u64 line = CELL_UNKNOWN;

	for (size_t i = 0; i < stack.len; i++)
		if (catalog__function(catalog, stack.frames[i].function) == culprit)
			line = stack.frames[i].line;
	describe__path(&path, catalog, holding.stack, 0);
	table__add(table, (const union cell[ARRAY_SIZE(columns)]){
				  { holding.bytes },
				  cell__percent(holding.bytes, peak),
				  { .text = culprit ? culprit->name : OUTSIDE },
				  { line },
				  { .text = path.data },
			  });
}

static int print(const struct ledger *ledger, const struct catalog *catalog, u64 start_ts,
		 size_t limit, struct output *out)
{
	cleanup(table__free) struct table *table = table__new(columns, ARRAY_SIZE(columns));
	scoped(vec__release) holding_list holdings = {};
	u64 rest = ledger->peak_bytes;
	size_t stacks;
	int err;

	list_holdings(ledger, &holdings);
	stacks = holdings.len;
	holdings.len = MIN(stacks, limit ?: out->json ? SIZE_MAX : DEFAULT_ROWS);
	if (out->json)
		return print_json(ledger, catalog, &holdings, out);
	strbuf__printf(&out->buf, "# peak: %s, after %s\n", units__size(ledger->peak_bytes).text,
		       units__short_time(ledger->peak_ts - MIN(start_ts, ledger->peak_ts)).text);
	vec__for_each(&holdings, holding) {
		add_row(table, catalog, *holding, ledger->peak_bytes);
		rest -= holding->bytes;
	}
	err = table__print(table, out);
	if (!err && rest)
		strbuf__printf(&out->buf, "# and %s in %s more stacks\n", units__size(rest).text,
			       units__count(stacks - holdings.len).text);
	return err ?: output__flush(out);
}

static int push(struct sink *sink, const struct event *event)
{
	struct memory_view *view = container_of(sink, struct memory_view, sink);

	switch (event->kind) {
	case EVENT_START:
		view->start_ts = event->ts;
		if (event->start.attached && event->start.extra_events & EXTRA_MEMORY)
			notify("memory that was written before now is not counted");
		return start_event__check_reader(&event->start, "mem");
	case EVENT_MEMORY:
		ledger__change(view->ledger, event->stack, event->memory.bytes, event->ts);
		return 0;
	case EVENT_REQUEST:
	case EVENT_END:
		return print(view->ledger, view->catalog, view->start_ts, view->limit, view->out);
	default:
		return 0;
	}
}

static void release(struct sink *sink)
{
	free(container_of(sink, struct memory_view, sink));
}

struct sink *memory_view__new(const struct catalog *catalog, struct ledger *ledger, size_t limit,
			      struct output *out)
{
	static const struct sink_ops ops = { .push = push, .free = release };

	return xmemdup(&(struct memory_view){ { &ops }, catalog, ledger, limit, .out = out },
		       sizeof(struct memory_view));
}
