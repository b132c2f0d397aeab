// SPDX-License-Identifier: MIT
#include "tui/browser.h"

#include "base/alloc.h"
#include "base/error.h"
#include "tui/editor.h"
#include "tui/outline.h"
#include "tui/ranking.h"
#include "tui/terminal.h"
#include "view/examples.h"

enum page_id {
	PAGE_GRAPH,
	PAGE_FUNCTION,
	PAGE_REPORT,
	PAGE_PROCESSES,
	PAGE_VALUES,
	PAGE_INFO,
	PAGE_HELP,
	NR_PAGES,
};

static const struct {
	const char *title, *hints;
} about[NR_PAGES] = {
	[PAGE_GRAPH] = { "call graph", "h help|q quit|Enter fold|l longest|g callers|R report|"
				       "/ search|O source|I info|S processes" },
	[PAGE_FUNCTION] = { "callers and callees", "h help|q quit|Esc back|Enter fold|g callers|"
						   "G graph|R report|/ search|O source" },
	[PAGE_REPORT] = { "report",
			  "h help|q quit|Enter callers|s sort|G graph|/ search|O source|I info" },
	[PAGE_PROCESSES] = { "processes", "h help|q quit|Esc back|Enter graph|s sort|/ search" },
	[PAGE_VALUES] = { "slowest calls", "h help|q quit|Esc back" },
	[PAGE_INFO] = { "info", "h help|q quit|Esc back" },
	[PAGE_HELP] = { "help", "Esc back" },
};

static const char help[] = "Up Down  k j\tMove; also PgUp, PgDn, Home and End\n"
			   "Enter\tFold or unfold; in a table, open the row\n"
			   "Left Right\tFold, or go up; unfold, or go down\n"
			   "c e\tCollapse or expand the children\n"
			   "C E\tCollapse or expand everything below\n"
			   "n p\tNext or previous sibling\n"
			   "u\tUp to the parent\n"
			   "l\tDown to the longest child\n"
			   "z\tCentre the cursor on the screen\n"
			   "f\tShow the tree's other fields\n"
			   "G\tThe whole call graph\n"
			   "g\tCallers and callees of this function\n"
			   "v\tIts slowest calls, with their values\n"
			   "R r\tThe report; r goes to this function in it\n"
			   "s\tSort a table by its next column\n"
			   "S\tThe processes\n"
			   "I\tAbout the recording, and what it lacks\n"
			   "/\tSearch, folded calls too\n"
			   "> N  < P\tNext or previous match\n"
			   "O\tOpen the source in $EDITOR\n"
			   "Esc\tBack to the page before\n"
			   "h ?\tThis help\n"
			   "q\tQuit\n";

struct browser {
	const struct browser_opts *opts;
	const struct profile *profile;
	struct page *pages[NR_PAGES];
	struct ranking *report, *processes;
	enum page_id current;
	VEC(enum page_id) history;
	struct prompt search;
	bool failed; /* so the current error is shown, until the next key */
};

static struct ranking *rank_functions(const struct profile *profile)
{
	static const enum metric exact[] = {
		METRIC_TOTAL, METRIC_SELF, METRIC_CALLS,   METRIC_MEAN,
		METRIC_P99,   METRIC_MAX,  METRIC_OFF_CPU, METRIC_NONE,
	};
	static const enum metric sampled[] = {
		METRIC_TOTAL_SHARE, METRIC_SELF_SHARE, METRIC_SAMPLES,
		METRIC_TOTAL,	    METRIC_OFF_CPU,    METRIC_NONE,
	};
	cleanup(flat__free) struct flat *flat = flat__new(profile, NULL);
	struct ranking *ranking = ranking__new(&(struct ranking_layout){
		.metrics = profile->mode == CALLS_SAMPLED ? sampled : exact,
		.name_title = "FUNCTION",
		.name_fit = FIT_TAIL,
		.name_width = 32,
	});

	vec__for_each(&flat->rows, row) {
		struct rank rank = {
			.metrics = metrics__of(row, flat->total_ns),
			.name = catalog__function(profile->catalog, row->function)->name,
			.function = row->function,
		};

		ranking__add(ranking, &rank);
	}
	ranking__sort(ranking, METRIC_NONE);
	return ranking;
}

static struct ranking *rank_processes(const struct profile *profile)
{
	static const enum metric metrics[] = { METRIC_TOTAL, METRIC_OFF_CPU, METRIC_NONE };
	struct ranking *ranking = ranking__new(&(struct ranking_layout){
		.metrics = metrics, .name_title = "PROCESS", .id_title = "PID" });
	u64 total_ns = 0;

	vec__for_each(&profile->roots, root)
		total_ns += profile__node(profile, root->node)->stats.total_ns;
	vec__for_each(&profile->roots, root) {
		struct flat_row row = { .stats = profile__node(profile, root->node)->stats };

		row.self_ns = row.stats.total_ns;
		ranking__add(ranking, &(struct rank){ .metrics = metrics__of(&row, total_ns),
						      .name = root->label,
						      .id = root->pid,
						      .source = root->node });
	}
	ranking__sort(ranking, METRIC_NONE);
	return ranking;
}

static void go_to(struct browser *browser, enum page_id id)
{
	if (id != browser->current)
		vec__push(&browser->history, browser->current);
	browser->current = id;
	browser->pages[id]->search = &browser->search;
}

static void go_back(struct browser *browser)
{
	if (browser->history.len)
		browser->current = browser->history.items[--browser->history.len];
}

static int find(struct browser *browser, int direction)
{
	struct page *page = browser->pages[browser->current];

	if (!browser->search.text.len || !page->find)
		return 0;
	if (!page->find(page, direction))
		return fail(-ENOENT, "no name here has '%s'", browser->search.text.data);
	if (page->cursor < page->top || page->cursor >= page->top + page->height)
		page__center(page);
	return 0;
}

static int show_values(struct browser *browser, function_ref function)
{
	scoped(strbuf__free) struct strbuf text = {};

	examples__put(browser->opts->examples, browser->profile->catalog, function, &text);
	if (!text.len)
		return fail(-ENOENT, "no values of this function were recorded; -A and -R do that");
	page__free(browser->pages[PAGE_VALUES]);
	browser->pages[PAGE_VALUES] = page__of_text(text.data);
	go_to(browser, PAGE_VALUES);
	return 0;
}

/* The keys that act on the function at the cursor. */
static int on_function_key(struct browser *browser, int key)
{
	function_ref function = page__function(browser->pages[browser->current]);

	if (!function)
		return fail(-ENOENT, "the cursor is not on a function");
	if (key == 'O')
		return editor__open(catalog__function(browser->profile->catalog, function));
	if (key == 'v')
		return show_values(browser, function);
	if (key == 'r') {
		ranking__select(browser->report, &(struct rank){ .function = function });
		go_to(browser, PAGE_REPORT);
		return 0;
	}
	page__free(browser->pages[PAGE_FUNCTION]);
	browser->pages[PAGE_FUNCTION] = outline__around(browser->profile, function);
	go_to(browser, PAGE_FUNCTION);
	return 0;
}

static int on_enter(struct browser *browser)
{
	const struct rank *process = ranking__selected(browser->processes);

	if (browser->current == PAGE_REPORT)
		return on_function_key(browser, 'g');
	if (browser->current == PAGE_PROCESSES && process) {
		outline__reveal(browser->pages[PAGE_GRAPH], process->source);
		go_to(browser, PAGE_GRAPH);
	} else {
		page__key(browser->pages[browser->current], PRESS_ENTER);
	}
	return 0;
}

static int on_key(struct browser *browser, int key)
{
	if (browser->search.open) {
		prompt__key(&browser->search, key);
		return key == PRESS_ENTER ? find(browser, 1) : 0;
	}
	switch (key) {
	case 'g':
	case 'r':
	case 'v':
	case 'O':
		return on_function_key(browser, key);
	case PRESS_ENTER:
		return on_enter(browser);
	case '>':
	case 'N':
		return find(browser, 1);
	case '<':
	case 'P':
		return find(browser, -1);
	case '/':
		prompt__open(&browser->search);
		break;
	case 'G':
		go_to(browser, PAGE_GRAPH);
		break;
	case 'R':
		go_to(browser, PAGE_REPORT);
		break;
	case 'S':
		go_to(browser, PAGE_PROCESSES);
		break;
	case 'I':
		go_to(browser, PAGE_INFO);
		break;
	case 'h':
	case '?':
		go_to(browser, PAGE_HELP);
		break;
	case 'q':
	case PRESS_ESCAPE:
	case PRESS_BACKSPACE:
		go_back(browser);
		break;
	default:
		page__key(browser->pages[browser->current], key);
	}
	return 0;
}

static void draw_title(const struct browser *browser, struct line_writer *writer)
{
	const struct page *page = browser->pages[browser->current];
	cleanup(free) char *position = xasprintf("%zu/%zu", page->cursor + 1, page->len);

	line_writer__printf(writer, STYLE_BOLD, "pybpftrace %s  ", about[browser->current].title);
	if (page->len && !page->no_cursor)
		line_writer__aside(writer, STYLE_DIM, position);
	if (browser->opts->times)
		line_writer__printf(writer, STYLE_DIM, "%s  ", browser->opts->times);
	if (browser->opts->warning)
		line_writer__printf(writer, STYLE_HOT, "%s  ", browser->opts->warning);
	line_writer__cell(writer, STYLE_DIM, line_writer__room(writer), FIT_TAIL,
			  browser->opts->title);
}

static void draw_source(const struct browser *browser, struct line_writer *writer)
{
	function_ref ref = page__function(browser->pages[browser->current]);

	if (ref)
		line_writer__function(writer, catalog__function(browser->profile->catalog, ref));
}

static void draw(struct browser *browser)
{
	int height = terminal__height();
	int title = height >= 6, source = height >= 8;
	int footer = height >= 4 || browser->search.open || browser->failed;
	struct line_writer writer;

	terminal__begin_screen(false);
	page__draw(browser->pages[browser->current], title, height - source - footer);
	writer = line_writer__line(title ? 0 : -1, STYLE_PLAIN);
	draw_title(browser, &writer);
	writer = line_writer__line(source ? height - 2 : -1, STYLE_PLAIN);
	draw_source(browser, &writer);
	writer = line_writer__line(footer ? height - 1 : -1, STYLE_PLAIN);
	if (browser->search.open)
		prompt__draw(&browser->search, &writer, "Search: ");
	else if (browser->failed)
		line_writer__text(&writer, STYLE_HOT, error__message());
	else
		line_writer__hints(&writer, about[browser->current].hints);
	terminal__end_screen();
}

static void browse(struct browser *browser)
{
	for (;;) {
		int key;

		draw(browser);
		key = terminal__key(true);
		if (key == PRESS_HANGUP ||
		    (key == 'q' && !browser->search.open && browser->current != PAGE_HELP))
			return;
		if (key != PRESS_REDRAW)
			browser->failed = on_key(browser, key) < 0;
	}
}

int browser__run(struct profile *profile, const struct browser_opts *opts)
{
	struct browser browser = { .opts = opts, .profile = profile };
	int err;

	browser.pages[PAGE_GRAPH] = outline__new(profile);
	browser.report = rank_functions(profile);
	browser.processes = rank_processes(profile);
	browser.pages[PAGE_REPORT] = &browser.report->page;
	browser.pages[PAGE_PROCESSES] = &browser.processes->page;
	browser.pages[PAGE_INFO] = page__of_text(opts->info);
	browser.pages[PAGE_HELP] = page__of_text(help);
	go_to(&browser, PAGE_GRAPH);

	err = terminal__open();
	if (!err) {
		browse(&browser);
		terminal__close();
	}
	for (size_t id = 0; id < NR_PAGES; id++)
		page__free(browser.pages[id]);
	vec__free(&browser.history);
	strbuf__free(&browser.search.text);
	return err;
}
