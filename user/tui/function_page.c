// SPDX-License-Identifier: MIT
#include "tui/function_page.h"

#include "base/alloc.h"
#include "tui/terminal.h"
#include "view/histogram.h"

#define MAX_HISTOGRAM_LINES 16
#define MAX_HISTOGRAM_WIDTH 80

enum pane {
	PANE_CALLERS,
	PANE_ITSELF,
	PANE_CALLEES,
	NR_PANES,
};

struct function_page {
	struct query query;
	const struct scene *scene;
	struct ranking *panes[NR_PANES];
	enum pane focus;
	struct histogram histogram;
};

struct function_page *function_page__new(function_ref function, u32 pid, u32 tid)
{
	struct function_page *function_page = xnew(struct function_page);

	function_page->query = (struct query){
		.of = function, .pid = pid, .tid = tid, .sort = METRIC_TOTAL_SHARE
	};
	function_page->focus = PANE_CALLEES;
	return function_page;
}

void function_page__free(struct function_page *function_page)
{
	for (size_t pane = 0; pane < NR_PANES; pane++)
		ranking__free(function_page->panes[pane]);
	free(function_page);
}

/* Narrows the readings of all functions to that of this one, and takes its histogram. */
static void keep_itself(struct function_page *function_page, struct readings *readings)
{
	size_t kept = 0;

	function_page->histogram = (struct histogram){};
	vec__for_each(&readings->all, reading) {
		if (reading->row.function != function_page->query.of)
			continue;
		function_page->histogram = histogram__of(reading->row.latency);
		readings->all.items[kept++] = *reading;
	}
	readings->all.len = kept;
}

static void fill_pane(struct function_page *function_page, enum pane pane,
		      enum flat_relation relation)
{
	struct query *query = &function_page->query;
	scoped(readings__free) struct readings readings;

	query->relation = relation;
	readings = readings__take(function_page->scene, query);
	if (pane == PANE_ITSELF)
		keep_itself(function_page, &readings);
	ranking__replace(&function_page->panes[pane],
			 readings__rank(&readings, function_page->scene, query, NULL));
}

void function_page__show(struct function_page *function_page, const struct scene *scene)
{
	u64 full_bar = 0;

	function_page->scene = scene;
	fill_pane(function_page, PANE_CALLERS, FLAT_CALLERS);
	fill_pane(function_page, PANE_ITSELF, FLAT_ALL);
	fill_pane(function_page, PANE_CALLEES, FLAT_CALLEES);
	for (size_t pane = 0; pane < NR_PANES; pane++)
		full_bar = MAX(full_bar, function_page->panes[pane]->full_bar);
	for (size_t pane = 0; pane < NR_PANES; pane++)
		function_page->panes[pane]->full_bar = full_bar;
	if (!function_page->panes[function_page->focus]->page.len)
		function_page->focus = PANE_CALLERS + PANE_CALLEES - function_page->focus;
}

void function_page__key(struct function_page *function_page, int key)
{
	struct page *page = &function_page->panes[function_page->focus]->page;
	enum pane other = PANE_CALLERS + PANE_CALLEES - function_page->focus;
	bool at_border = other == PANE_CALLERS ? key == PRESS_UP && !page->cursor
					       : key == PRESS_DOWN && page->cursor + 1 >= page->len;

	if (key == PRESS_TAB || at_border) {
		if (function_page->panes[other]->page.len)
			function_page->focus = other;
	} else if (key == PRESS_ENTER && page->len) {
		function_page->query.of = page__function(page);
		function_page__show(function_page, function_page->scene);
	} else {
		page__key(page, key);
		function_page->query.sort = function_page->panes[function_page->focus]->sorted_by;
	}
}

/* Returns the line after it. */
static int draw_pane(struct function_page *function_page, enum pane pane, int y, int rows)
{
	struct page *page = &function_page->panes[pane]->page;
	struct line_writer writer;

	page->no_cursor = pane != function_page->focus;
	page__draw(page, y, y + 1 + rows);
	if (!page->len) {
		writer = line_writer__line(y + 1, STYLE_PLAIN);
		line_writer__text(&writer, STYLE_DIM, "  none in these seconds");
	}
	return y + 1 + rows;
}

static struct page *latency_page(const struct function_page *function_page, int max_lines)
{
	scoped(strbuf__free) struct strbuf text = {};

	if (function_page->scene->profile->mode != CALLS_EXACT)
		return page__of_text("  Samples do not time calls: press e for exact figures.");
	histogram__render(&text, &function_page->histogram,
			  MIN(terminal__width(), MAX_HISTOGRAM_WIDTH), max_lines,
			  !line_writer__has_unicode());
	return page__of_text(text.len ? text.data : "  No call ended in these seconds.");
}

void function_page__draw(struct function_page *function_page, int y, int end)
{
	/* Four headings and the function's own row are always there. */
	int room = end - y - 5;
	int callers = MAX(function_page->panes[PANE_CALLERS]->page.len, 1);
	int callees = MAX(function_page->panes[PANE_CALLEES]->page.len, 1);
	int wanted = MAX(room - callers - callees, room / 2);
	struct page *latency =
		latency_page(function_page, MAX(MIN(wanted, MAX_HISTOGRAM_LINES), 1));
	struct line_writer writer;

	room -= latency->len;
	callers = MAX(MIN(callers, MAX(room - callees, room / 2)), 1);
	callees = MAX(MIN(callees, room - callers), 1);
	y = draw_pane(function_page, PANE_CALLERS, y, callers);
	y = draw_pane(function_page, PANE_ITSELF, y, 1);
	y = draw_pane(function_page, PANE_CALLEES, y, callees);
	writer = line_writer__line(y++, STYLE_HEADING);
	line_writer__text(&writer, STYLE_PLAIN, " LATENCY");
	page__draw(latency, y, end);
	page__free(latency);
}

const struct query *function_page__query(const struct function_page *function_page)
{
	return &function_page->query;
}
