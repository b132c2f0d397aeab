// SPDX-License-Identifier: MIT
#include "view/memory.h"

#include "base/alloc.h"
#include "base/error.h"
#include "base/units.h"
#include "view/describe.h"
#include "view/jsonl.h"
#include "view/table.h"

#define DEFAULT_ROWS  20
#define TYPES_IN_TEXT 3
#define OUTSIDE	      "<outside Python>"

struct memory_view {
	struct sink sink;
	struct catalog *catalog;
	struct ledger *ledger;
	size_t limit;
	struct output *out;
	u64 start_ts;
};

/* The holdings of one stack and holder: one for each type, the biggest first. */
struct row {
	struct holding *parts;
	size_t nr_parts;
	u64 bytes;
	bool nameless; /* of growth that has neither an owner nor a holder */
};

typedef VEC(struct row) row_list;

static int compare_rows_of(const struct holding *a, const struct holding *b)
{
	return COMPARE(a->stack, b->stack) ?: COMPARE(a->what.stored, b->what.stored) ?: strcmp(a->what.holder ?: "", b->what.holder ?: "");
}

static int compare_names(const void *left, const void *right)
{
	const struct holding *a = left, *b = right;

	return compare_rows_of(a, b) ?: strcmp(a->what.type ?: "", b->what.type ?: "");
}

static int compare_parts(const void *left, const void *right)
{
	const struct holding *a = left, *b = right;

	return COMPARE(b->what.bytes, a->what.bytes) ?: compare_names(a, b);
}

static int compare_rows(const void *left, const void *right)
{
	const struct row *a = left, *b = right;

	return COMPARE(a->nameless, b->nameless) ?: COMPARE(b->bytes, a->bytes) ?: compare_rows_of(a->parts, b->parts);
}

/* Sums up the holdings of all processes, in place. Returns the total. */
static u64 make_rows(const struct memory_view *view, holding_list *holdings, row_list *rows)
{
	stack_ref unknown = catalog__unknown_owner(view->catalog);
	struct holding *part = NULL;
	u64 total = 0;

	vec__sort(holdings, compare_names);
	vec__for_each(holdings, each) {
		if (!part || compare_rows_of(part, each))
			vec__push(rows, (struct row){ .parts = part ? part + 1 : each });
		vec__last(rows)->bytes += each->what.bytes;
		total += each->what.bytes;
		if (part && !compare_names(part, each)) {
			part->what.bytes += each->what.bytes;
			part->what.count += each->what.count;
		} else {
			part = &vec__last(rows)->parts[vec__last(rows)->nr_parts++];
			*part = *each;
		}
	}
	vec__for_each(rows, row) {
		qsort(row->parts, row->nr_parts, sizeof(*row->parts), compare_parts);
		row->nameless = view->ledger->of_growth && row->parts->stack == unknown &&
				!row->parts->what.holder;
	}
	vec__sort(rows, compare_rows);
	return total;
}

static void put_types_json(struct json *json, const struct row *row)
{
	json__open_array(json, "types");
	for (size_t i = 0; i < row->nr_parts && row->parts[i].what.type; i++) {
		json__open_object(json, NULL);
		json__string(json, "name", row->parts[i].what.type);
		json__uint(json, "count", row->parts[i].what.count);
		json__uint(json, "bytes", row->parts[i].what.bytes);
		json__close_object(json);
	}
	json__close_array(json);
}

static int print_json(const struct memory_view *view, const row_list *rows, u64 total, u64 ts)
{
	struct output *out = view->out;
	struct json json = json__open_line(&out->buf, view->ledger->of_growth ? "growth" : "peak");

	json__uint(&json, "ts_ns", ts);
	json__uint(&json, "bytes", total);
	json__close_line(&json);
	vec__for_each(rows, row) {
		const struct function *culprit =
			describe__culprit(view->catalog, row->parts->stack);

		json = json__open_line(&out->buf, "allocation");
		json__uint(&json, "bytes", row->bytes);
		json__string(&json, "function", culprit ? culprit->name : OUTSIDE);
		jsonl__put_stack(&json, "stack", view->catalog, row->parts->stack);
		if (view->ledger->of_growth) {
			json__string(&json, "holder", row->parts->what.holder);
			json__bool(&json, "stored", row->parts->what.stored);
			put_types_json(&json, row);
		}
		json__close_line(&json);
		output__commit(out);
	}
	return output__flush(out);
}

static const struct column columns[] = {
	{ "bytes", "HELD", COLUMN_SIZE, 0 },
	{ "percent", "SHARE", COLUMN_PERCENT, 0 },
	{ "function", "FUNCTION", COLUMN_TEXT, 0 },
	{ "line", "LINE", COLUMN_ID, 0 },
	{ "holder", "KEPT BY", COLUMN_TEXT, COLUMN_OPTIONAL },
	{ "types", "OBJECTS", COLUMN_TEXT, COLUMN_OPTIONAL },
	{ "path", "STACK", COLUMN_TEXT, 0 },
};

static void put_types(struct strbuf *out, const struct row *row)
{
	for (size_t i = 0; i < MIN(row->nr_parts, TYPES_IN_TEXT) && row->parts[i].what.type; i++) {
		const struct growth_event *what = &row->parts[i].what;

		strbuf__printf(out, "%s%s %s", i ? ", " : "",
			       what->count ? units__count(what->count).text : "a grown",
			       what->type);
	}
	if (row->nr_parts > TYPES_IN_TEXT)
		strbuf__puts(out, ", ...");
}

static void add_row(struct table *table, const struct catalog *catalog, const struct row *row,
		    u64 total)
{
	const struct function *culprit = describe__culprit(catalog, row->parts->stack);
	struct stack stack = catalog__stack(catalog, row->parts->stack);
	scoped(strbuf__free) struct strbuf path = {};
	scoped(strbuf__free) struct strbuf types = {};
	u64 line = CELL_UNKNOWN;

	for (size_t i = 0; i < stack.len; i++)
		if (catalog__function(catalog, stack.frames[i].function) == culprit)
			line = stack.frames[i].line ?: CELL_UNKNOWN;
	if (row->parts->what.stored)
		strbuf__puts(&path, "stored by ");
	describe__path(&path, catalog, row->parts->stack, 0);
	put_types(&types, row);
	table__add(table, (const union cell[ARRAY_SIZE(columns)]){
				  { row->bytes },
				  cell__percent(row->bytes, total),
				  { .text = culprit ? culprit->name : OUTSIDE },
				  { line },
				  { .text = row->parts->what.holder },
				  { .text = types.data },
				  { .text = path.data },
			  });
}

static int print(const struct memory_view *view, u64 now)
{
	cleanup(table__free) struct table *table = table__new(columns, ARRAY_SIZE(columns));
	scoped(vec__release) holding_list holdings = {};
	scoped(vec__release) row_list rows = {};
	const struct ledger *ledger = view->ledger;
	u64 total, rest, ts = ledger->of_growth ? now : ledger->peak_ts;
	struct output *out = view->out;
	size_t all;
	int err;

	ledger__list(ledger, &holdings);
	rest = total = make_rows(view, &holdings, &rows);
	all = rows.len;
	rows.len = MIN(all, view->limit ?: out->json ? SIZE_MAX : DEFAULT_ROWS);
	if (out->json)
		return print_json(view, &rows, total, ts);
	strbuf__printf(&out->buf, "# %s: %s, after %s; each stack's share is an estimate\n",
		       ledger->of_growth ? "growth" : "peak", units__size(total).text,
		       units__short_time(ts - MIN(view->start_ts, ts)).text);
	vec__for_each(&rows, row) {
		add_row(table, view->catalog, row, total);
		rest -= row->bytes;
	}
	err = table__print(table, out);
	if (!err && rest)
		strbuf__printf(&out->buf, "# and %s in %s more stacks\n", units__size(rest).text,
			       units__count(all - rows.len).text);
	return err ?: output__flush(out);
}

static int begin(struct memory_view *view, const struct event *event)
{
	u32 extras = event->start.extra_events;
	int err = start_event__check_reader(&event->start, "mem");

	view->start_ts = event->ts;
	if (err)
		return err;
	if (view->ledger->of_growth && !(extras & EXTRA_GROWTH))
		return fail(-EINVAL, "the recording was made without --growth");
	if (event->start.attached && !(extras & EXTRA_GROWTH))
		notify("memory that was written before now is not counted");
	return 0;
}

static int push(struct sink *sink, const struct event *event)
{
	struct memory_view *view = container_of(sink, struct memory_view, sink);
	int err = 0;

	if (event->kind == EVENT_START)
		err = begin(view, event);
	if (event->kind == EVENT_REQUEST || event->kind == EVENT_END)
		err = print(view, event->ts);
	ledger__add(view->ledger, view->catalog, event);
	return err;
}

static void release(struct sink *sink)
{
	struct memory_view *view = container_of(sink, struct memory_view, sink);

	ledger__free(view->ledger);
	free(view);
}

struct sink *memory_view__new(struct catalog *catalog, struct ledger *ledger, size_t limit,
			      struct output *out)
{
	struct memory_view view = { { push, .free = release }, catalog, ledger, limit, .out = out };

	return xmemdup(&view, sizeof(view));
}
