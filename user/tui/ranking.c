// SPDX-License-Identifier: MIT
#include "tui/ranking.h"

#include "base/alloc.h"
#include "base/units.h"
#include "tui/terminal.h"

#define MIN_NAME_WIDTH	 18
#define MAX_NAME_WIDTH	 60
#define MIN_DETAIL_WIDTH 14
#define MIN_BAR_WIDTH	 5
#define MAX_BAR_WIDTH	 24

static struct ranking *ranking_of(const struct page *page)
{
	return container_of(page, struct ranking, page);
}

/* Takes a column's width and its space out of `room`, or returns 0 if that would be too much. */
static int claim(int *room, int width)
{
	if (width >= *room)
		return 0;
	*room -= width + 1;
	return width;
}

static void fit_columns(struct ranking *ranking, int width)
{
	const struct ranking_layout *layout = &ranking->layout;
	typeof(ranking->fitted) fitted = { .metrics = 1 };
	int name = layout->name_width ?: MIN_NAME_WIDTH;
	int room = width - name - metric__width(layout->metrics[0]);

	if (layout->id_title)
		fitted.id = claim(&room, MAX(units__decimal(ranking->highest_id).len, 3));
	fitted.bar = claim(&room, MIN_BAR_WIDTH);
	while (layout->metrics[fitted.metrics] &&
	       claim(&room, metric__width(layout->metrics[fitted.metrics]) - 1))
		fitted.metrics++;
	if (layout->detail_title)
		fitted.detail = claim(&room, MIN_DETAIL_WIDTH);

	if (fitted.bar) {
		int more = MIN(room / 4, MAX_BAR_WIDTH - MIN_BAR_WIDTH);

		fitted.bar += more;
		room -= more;
	}
	fitted.name = name + room;
	if (fitted.detail) {
		fitted.name = MIN(name + room / 2, MAX_NAME_WIDTH);
		fitted.detail += name + room - fitted.name;
	}
	ranking->fitted = fitted;
}

static void draw_heading(struct page *page, struct line_writer *writer)
{
	struct ranking *ranking = ranking_of(page);
	const struct ranking_layout *layout = &ranking->layout;

	fit_columns(ranking, terminal__width());
	for (size_t i = 0; i < ranking->fitted.metrics; i++)
		metric__draw_title(layout->metrics[i], writer,
				   layout->metrics[i] == ranking->sorted_by);
	if (ranking->fitted.bar)
		writer->x += ranking->fitted.bar + 1;
	line_writer__cell(writer, STYLE_PLAIN, ranking->fitted.name, FIT_LEFT, layout->name_title);
	if (ranking->fitted.id)
		line_writer__cell(writer, STYLE_PLAIN, ranking->fitted.id, FIT_RIGHT,
				  layout->id_title);
	if (ranking->fitted.detail)
		line_writer__text(writer, STYLE_PLAIN, layout->detail_title);
}

static void draw_detail(const struct ranking *ranking, const struct rank *rank,
			struct line_writer *writer)
{
	int room = line_writer__room(writer), width = line_writer__measure(rank->detail);
	int note = *rank->note ? MIN(line_writer__measure(rank->note) + 1, room / 2) : 0;

	line_writer__cell(writer, STYLE_PLAIN, MIN(width, room - note), FIT_LEFT, rank->detail);
	line_writer__text(writer, STYLE_DIM, rank->note);
}

static void draw_row(const struct page *page, size_t row, struct line_writer *writer)
{
	const struct ranking *ranking = ranking_of(page);
	const struct rank *rank = &ranking->rows.items[row];
	double full = (double)(ranking->full_bar ?: 1);

	for (size_t i = 0; i < ranking->fitted.metrics; i++)
		metric__draw(ranking->layout.metrics[i], writer, &rank->metrics);
	if (ranking->fitted.bar)
		line_writer__bar(writer, ranking->fitted.bar,
				 rank->metrics.of[METRIC_SELF_SHARE] / full,
				 rank->metrics.of[METRIC_TOTAL_SHARE] / full);
	line_writer__cell(writer, page__style(page, rank->name, STYLE_PLAIN), ranking->fitted.name,
			  ranking->layout.name_fit, rank->name);
	if (ranking->fitted.id)
		line_writer__cell(writer, STYLE_ACCENT, ranking->fitted.id, FIT_RIGHT,
				  rank->id ? units__decimal(rank->id).text : "");
	if (ranking->fitted.detail)
		draw_detail(ranking, rank, writer);
}

static void on_key(struct page *page, int key)
{
	struct ranking *ranking = ranking_of(page);
	const enum metric *metric = ranking->layout.metrics;

	if (key != 's')
		return;
	while (*metric++ != ranking->sorted_by)
		;
	ranking__sort(ranking, *metric);
}

static bool find(struct page *page, int direction)
{
	const struct ranking *ranking = ranking_of(page);

	for (size_t steps = 1; steps <= page->len; steps++) {
		size_t row = page__step(page->cursor, steps, direction, page->len);

		if (prompt__matches(page->search, ranking->rows.items[row].name)) {
			page->cursor = row;
			return true;
		}
	}
	return false;
}

static function_ref selected_function(const struct page *page)
{
	return ranking__selected(ranking_of(page))->function;
}

void ranking__free(struct ranking *ranking)
{
	if (!ranking)
		return;
	vec__free(&ranking->rows);
	intern__free(&ranking->strings);
	free(ranking);
}

static void free_page(struct page *page)
{
	ranking__free(ranking_of(page));
}

struct ranking *ranking__new(const struct ranking_layout *layout)
{
	struct ranking *ranking = xnew(struct ranking);

	ranking->page = (struct page){
		.draw_heading = draw_heading,
		.draw_row = draw_row,
		.key = on_key,
		.find = find,
		.function = selected_function,
		.free = free_page,
	};
	ranking->layout = *layout;
	ranking->sorted_by = layout->metrics[0];
	return ranking;
}

void ranking__add(struct ranking *ranking, const struct rank *rank)
{
	struct rank copy = *rank;

	copy.name = intern__text(&ranking->strings, rank->name);
	copy.detail = intern__text(&ranking->strings, rank->detail);
	copy.note = intern__text(&ranking->strings, rank->note);
	vec__push(&ranking->rows, copy);
	ranking->page.len++;
	ranking->full_bar = MAX(ranking->full_bar, rank->metrics.of[METRIC_TOTAL_SHARE]);
	ranking->highest_id = MAX(ranking->highest_id, rank->id);
}

static int compare_ranks(const void *left, const void *right, void *metric)
{
	const enum metric order[] = { *(enum metric *)metric, METRIC_SELF_SHARE,
				      METRIC_TOTAL_SHARE };
	const struct rank *a = left, *b = right;

	for (size_t i = 0; i < ARRAY_SIZE(order); i++)
		if (a->metrics.of[order[i]] != b->metrics.of[order[i]])
			return COMPARE(b->metrics.of[order[i]], a->metrics.of[order[i]]);
	return COMPARE(a->id, b->id) ?: strcmp(a->name, b->name);
}

void ranking__sort(struct ranking *ranking, enum metric metric)
{
	const enum metric *column = ranking->layout.metrics;

	while (*column && *column != metric)
		column++;
	ranking->sorted_by = *column ?: ranking->layout.metrics[0];
	ranking->page.cursor = 0;
	if (ranking->rows.len)
		qsort_r(ranking->rows.items, ranking->rows.len, sizeof(struct rank), compare_ranks,
			&ranking->sorted_by);
}

bool ranking__select(struct ranking *ranking, const struct rank *like)
{
	vec__for_each(&ranking->rows, rank) {
		if (rank->function == like->function && rank->line == like->line &&
		    rank->pid == like->pid && rank->tid == like->tid) {
			ranking->page.cursor = rank - ranking->rows.items;
			return true;
		}
	}
	return false;
}

void ranking__replace(struct ranking **ranking, struct ranking *newer)
{
	cleanup(ranking__free) struct ranking *old = *ranking;

	*ranking = newer;
	if (!old || !old->page.cursor || !newer->rows.len)
		return;
	newer->page.top = old->page.top;
	if (!ranking__select(newer, ranking__selected(old)))
		newer->page.cursor = MIN(old->page.cursor, newer->rows.len - 1);
}

const struct rank *ranking__selected(const struct ranking *ranking)
{
	return ranking->rows.len ? &ranking->rows.items[ranking->page.cursor] : NULL;
}
