// SPDX-License-Identifier: MIT
#include "tui/page.h"

#include "base/alloc.h"
#include "tui/terminal.h"

#define TAB_STOP 18

static size_t less(size_t number, size_t amount)
{
	return number > amount ? number - amount : 0;
}

static void keep_cursor_in_view(struct page *page)
{
	page->cursor = MIN(page->cursor, less(page->len, page->no_cursor ? page->height : 1));
	if (page->no_cursor || page->cursor < page->top)
		page->top = page->cursor;
	page->top = MAX(page->top, less(page->cursor + 1, page->height));
	page->top = MIN(page->top, less(page->len, page->height));
}

void page__draw(struct page *page, int y, int end)
{
	bool headed = page->draw_heading;

	page->height = MAX(end - y - headed, 1);
	keep_cursor_in_view(page);
	if (headed) {
		/* In a window that has room for one line, a row is of more use. */
		struct line_writer writer =
			line_writer__line(end - y > 1 ? y++ : -1, STYLE_HEADING);

		page->draw_heading(page, &writer);
	}
	for (size_t row = page->top; row < page->len && y < end; row++) {
		bool selected = row == page->cursor && !page->no_cursor;
		struct line_writer writer =
			line_writer__line(y++, selected ? STYLE_SELECTED : STYLE_PLAIN);

		page->draw_row(page, row, &writer);
	}
}

void page__center(struct page *page)
{
	page->top = less(page->cursor, page->height / 2);
}

void page__key(struct page *page, int key)
{
	switch (key) {
	case PRESS_UP:
	case 'k':
		page->cursor = less(page->cursor, 1);
		break;
	case PRESS_DOWN:
	case 'j':
		page->cursor++;
		break;
	case PRESS_PAGE_UP:
		page->cursor = less(page->cursor, page->height);
		page->top = less(page->top, page->height);
		break;
	case PRESS_PAGE_DOWN:
		page->cursor += page->height;
		page->top += page->height;
		break;
	case PRESS_HOME:
		page->cursor = 0;
		break;
	case PRESS_END:
		page->cursor = page->len;
		break;
	case 'z':
		page__center(page);
		break;
	default:
		if (page->key && page->len)
			page->key(page, key);
	}
	keep_cursor_in_view(page);
}

enum style page__style(const struct page *page, const char *text, enum style usual)
{
	return page->search && prompt__matches(page->search, text) ? STYLE_MATCH : usual;
}

struct text_page {
	struct page page;
	char *text;
	VEC(const char *) rows;
};

static void draw_text_row(const struct page *page, size_t row, struct line_writer *writer)
{
	const char *text = container_of(page, struct text_page, page)->rows.items[row];
	const char *tab = strchr(text, '\t');

	if (tab) {
		line_writer__printf(writer, STYLE_ACCENT, "  %-*.*s ", TAB_STOP - 3,
				    (int)(tab - text), text);
		text = tab + 1;
	}
	line_writer__text(writer, STYLE_PLAIN, text);
}

static void free_text(struct page *page)
{
	struct text_page *self = container_of(page, struct text_page, page);

	vec__free(&self->rows);
	free(self->text);
	free(self);
}

struct page *page__of_text(const char *text)
{
	struct text_page *self = xnew(struct text_page);

	self->page =
		(struct page){ .draw_row = draw_text_row, .free = free_text, .no_cursor = true };
	self->text = xstrdup(text);
	for (char *rest = self->text; rest && *rest;)
		vec__push(&self->rows, strsep(&rest, "\n"));
	self->page.len = self->rows.len;
	return &self->page;
}
