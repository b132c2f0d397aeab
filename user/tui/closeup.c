// SPDX-License-Identifier: MIT
#include "tui/closeup.h"

#include <string.h>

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

struct closeup {
	struct query query;
	const struct catalog *catalog;
	const struct scene *scene;
	struct ranking *panes[NR_PANES];
	enum pane focus;
	u64 latency[LATENCY_BUCKETS];
};

struct closeup *closeup__new(const struct catalog *catalog, function_ref function, u32 pid, u32 tid)
{
	struct closeup *closeup = xnew(struct closeup);

	closeup->query = (struct query){
		.of = function, .pid = pid, .tid = tid, .sort = METRIC_TOTAL_SHARE
	};
	closeup->catalog = catalog;
	closeup->focus = PANE_CALLEES;
	return closeup;
}

void closeup__free(struct closeup *closeup)
{
	for (size_t pane = 0; pane < NR_PANES; pane++)
		ranking__free(closeup->panes[pane]);
	free(closeup);
}

void closeup__move(struct closeup *closeup, struct catalog *catalog)
{
	struct function function = *catalog__function(closeup->catalog, closeup->query.of);

	closeup->query.of = catalog__add_function(catalog, &function);
	closeup->catalog = catalog;
}

/* Narrows the readings of all functions to that of this one, and takes its histogram. */
static void keep_itself(struct closeup *closeup, struct readings *readings)
{
	size_t kept = 0;

	memset(closeup->latency, 0, sizeof(closeup->latency));
	vec__for_each(&readings->all, reading) {
		if (reading->row.function != closeup->query.of)
			continue;
		if (reading->row.latency)
			memcpy(closeup->latency, reading->row.latency, sizeof(closeup->latency));
		readings->all.items[kept++] = *reading;
	}
	readings->all.len = kept;
}

static void fill_pane(struct closeup *closeup, enum pane pane, enum flat_relation relation)
{
	struct query *query = &closeup->query;
	scoped(readings__free) struct readings readings;

	query->relation = relation;
	readings = readings__take(closeup->scene, query);
	if (pane == PANE_ITSELF)
		keep_itself(closeup, &readings);
	ranking__replace(&closeup->panes[pane],
			 readings__rank(&readings, closeup->scene, query, NULL));
}

void closeup__show(struct closeup *closeup, const struct scene *scene)
{
	u64 full_bar = 0;

	closeup->scene = scene;
	fill_pane(closeup, PANE_CALLERS, FLAT_CALLERS);
	fill_pane(closeup, PANE_ITSELF, FLAT_ALL);
	fill_pane(closeup, PANE_CALLEES, FLAT_CALLEES);
	for (size_t pane = 0; pane < NR_PANES; pane++)
		full_bar = MAX(full_bar, closeup->panes[pane]->full_bar);
	for (size_t pane = 0; pane < NR_PANES; pane++)
		closeup->panes[pane]->full_bar = full_bar;
	if (!closeup->panes[closeup->focus]->page.len)
		closeup->focus = PANE_CALLERS + PANE_CALLEES - closeup->focus;
}

void closeup__key(struct closeup *closeup, int key)
{
	struct page *page = &closeup->panes[closeup->focus]->page;
	enum pane other = PANE_CALLERS + PANE_CALLEES - closeup->focus;
	bool at_border = other == PANE_CALLERS ? key == PRESS_UP && !page->cursor
					       : key == PRESS_DOWN && page->cursor + 1 >= page->len;

	if (key == PRESS_TAB || at_border) {
		if (closeup->panes[other]->page.len)
			closeup->focus = other;
	} else if (key == PRESS_ENTER && page->len) {
		closeup->query.of = page__function(page);
		closeup__show(closeup, closeup->scene);
	} else {
		page__key(page, key);
		closeup->query.sort = closeup->panes[closeup->focus]->sorted_by;
	}
}

/* Returns the line after it. */
static int draw_pane(struct closeup *closeup, enum pane pane, int y, int rows)
{
	struct page *page = &closeup->panes[pane]->page;
	struct pen pen;

	page->no_cursor = pane != closeup->focus;
	page__draw(page, y, y + 1 + rows);
	if (!page->len) {
		pen = pen__line(y + 1, STYLE_PLAIN);
		pen__text(&pen, STYLE_DIM, "  none in these seconds");
	}
	return y + 1 + rows;
}

static struct page *latency_page(const struct closeup *closeup, int max_lines)
{
	scoped(strbuf__free) struct strbuf text = {};

	if (closeup->scene->profile->mode != CALLS_EXACT)
		return page__of_text("  Samples do not time calls: press e for exact figures.");
	histogram__render(&text, closeup->latency, MIN(terminal__width(), MAX_HISTOGRAM_WIDTH),
			  max_lines, !terminal__has_unicode());
	return page__of_text(text.len ? text.data : "  No call ended in these seconds.");
}

void closeup__draw(struct closeup *closeup, int y, int end)
{
	/* Four headings and the function's own row are always there. */
	int room = end - y - 5;
	int callers = MAX(closeup->panes[PANE_CALLERS]->page.len, 1);
	int callees = MAX(closeup->panes[PANE_CALLEES]->page.len, 1);
	int wanted = MAX(room - callers - callees, room / 2);
	struct page *latency = latency_page(closeup, MAX(MIN(wanted, MAX_HISTOGRAM_LINES), 1));
	struct pen pen;

	room -= latency->len;
	callers = MAX(MIN(callers, MAX(room - callees, room / 2)), 1);
	callees = MAX(MIN(callees, room - callers), 1);
	y = draw_pane(closeup, PANE_CALLERS, y, callers);
	y = draw_pane(closeup, PANE_ITSELF, y, 1);
	y = draw_pane(closeup, PANE_CALLEES, y, callees);
	pen = pen__line(y++, STYLE_HEADING);
	pen__text(&pen, STYLE_PLAIN, " LATENCY");
	page__draw(latency, y, end);
	page__free(latency);
}

const struct query *closeup__query(const struct closeup *closeup)
{
	return &closeup->query;
}
