// SPDX-License-Identifier: MIT
#include "tui/dashboard.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "base/error.h"
#include "tui/function_page.h"
#include "tui/terminal.h"

static const char help[] = "Up Down  k j\tMove; also PgUp, PgDn, Home and End\n"
			   "Enter\tCallers, callees and latencies; or a process's functions\n"
			   "Esc\tBack; then drop the filter\n"
			   "f p t\tList functions, processes or threads\n"
			   "l\tTell a function's lines apart, when sampling\n"
			   "s\tSort by the next column\n"
			   "/\tFilter by function, command, container, cgroup or pid\n"
			   "e\tSwitch between samples and exact calls, which cost more\n"
			   "Space\tPause the screen\n"
			   "r\tReset the figures\n"
			   "h ?\tThis help\n"
			   "q\tQuit\n"
			   "\n"
			   "SELF%\tShare of one CPU in the function itself: the solid bar\n"
			   "TOTAL%\tThe same with what it calls: the faint bar\n"
			   "IDLE%\tTime off the CPU, with what it calls\n"
			   "MEAN P99 MAX\tHow long a call takes, waiting included\n"
			   "overhead\tThe estimated cost to the process that pays most\n"
			   "incomplete\tTimes that something fell short; the causes come on exit\n";

struct dashboard {
	struct query query;
	enum top_view narrowed_from; /* while the query is for one process */
	struct prompt filter;
	bool paused, shared;
	char *complaint;

	struct scene *scene;	 /* NULL until the first comes; */
	struct ranking *ranking; /* so is this */
	struct function_page *function_page;
	struct page *help;
};

static void draw_header(const struct dashboard *dashboard, int lines)
{
	const struct scene *scene = dashboard->scene;
	scoped(strbuf__free) struct strbuf what = {}, load = {}, span = {}, scope = {};
	struct line_writer first = line_writer__line(lines > 0 ? 0 : -1, STYLE_PLAIN);
	struct line_writer second = line_writer__line(lines > 1 ? 1 : -1, STYLE_PLAIN);
	bool alarming;

	line_writer__text(&first, STYLE_BOLD, "pybpftrace top  ");
	if (!scene) {
		line_writer__text(&first, STYLE_DIM, "gathering");
		return;
	}
	scene__describe(scene, &what);
	alarming = scene__describe_load(scene, &load);
	strbuf__printf(&span, "last %.1f s", (double)scene->span_ns / NS_PER_SEC);
	if (dashboard->query.pid)
		strbuf__printf(&scope, "only %s %u ", dashboard->query.tid ? "thread" : "process",
			       dashboard->query.tid ?: dashboard->query.pid);
	if (dashboard->filter.text.len)
		strbuf__printf(&scope, "/%s", dashboard->filter.text.data);

	if (dashboard->paused)
		line_writer__aside(&first, STYLE_MATCH, " PAUSED ");
	line_writer__text(&first, STYLE_PLAIN, what.data);
	line_writer__aside(&first, STYLE_DIM, span.data);
	line_writer__aside(&second, STYLE_WARM, strbuf__str(&scope));
	line_writer__text(&second, alarming ? STYLE_HOT : STYLE_PLAIN, load.data);
}

static const struct rank *selected(const struct dashboard *dashboard)
{
	return dashboard->ranking ? ranking__selected(dashboard->ranking) : NULL;
}

/* In full, what the row at the cursor had to cut short. */
static void draw_selection(const struct dashboard *dashboard, int y)
{
	const struct scene *scene = dashboard->scene;
	const struct rank *rank = selected(dashboard);
	struct line_writer first = line_writer__line(y, STYLE_PLAIN),
			   second = line_writer__line(y + 1, STYLE_PLAIN);
	function_ref function = rank ? rank->function : 0;
	u32 pid = rank ? rank->pid : 0;
	const struct scene_process *process;

	if (dashboard->function_page) {
		function = function_page__query(dashboard->function_page)->of;
		pid = function_page__query(dashboard->function_page)->pid;
	}
	process = scene ? scene__process(scene, pid) : NULL;
	if (!process)
		return;
	if (function)
		line_writer__function(&first, catalog__function(scene->profile->catalog, function));
	else
		line_writer__text(&first, STYLE_WARM, process->reason);
	line_writer__printf(&second, STYLE_ACCENT, "%u  ", pid);
	line_writer__printf(&second, STYLE_DIM, "%s  ", process->version);
	line_writer__cell(
		&second, STYLE_PLAIN,
		MIN(line_writer__measure(process->command), line_writer__room(&second) * 2 / 3),
		FIT_TAIL, process->command);
	second.x++;
	line_writer__cell(&second, STYLE_DIM, line_writer__room(&second), FIT_TAIL,
			  process->placement.container ? process->home : process->cgroup);
}

static const char *why_empty(const struct dashboard *dashboard)
{
	if (dashboard->filter.text.len)
		return "Nothing matches the filter. Esc drops it.";
	if (!dashboard->scene->processes.len)
		return "No Python process is running. One that starts will appear here.";
	return "No Python code ran in these seconds. Press p to list the processes.";
}

static void draw_body(struct dashboard *dashboard, int y, int end)
{
	struct line_writer writer;

	if (dashboard->help) {
		page__draw(dashboard->help, y, end);
	} else if (dashboard->scene && dashboard->function_page) {
		function_page__draw(dashboard->function_page, y, end);
	} else if (dashboard->scene) {
		page__draw(&dashboard->ranking->page, y, end);
		if (!selected(dashboard)) {
			writer = line_writer__line(y + 2, STYLE_PLAIN);
			line_writer__printf(&writer, STYLE_DIM, "  %s", why_empty(dashboard));
		}
	}
}

static void draw_footer(const struct dashboard *dashboard, int y)
{
	struct line_writer writer = line_writer__line(y, STYLE_PLAIN);

	if (dashboard->filter.open)
		prompt__draw(&dashboard->filter, &writer, "Filter: ");
	else if (dashboard->complaint)
		line_writer__text(&writer, STYLE_HOT, dashboard->complaint);
	else if (dashboard->help)
		line_writer__hints(&writer, "Esc back");
	else if (dashboard->function_page)
		line_writer__hints(&writer,
				   "h help|q quit|Esc back|Enter follow|Tab other list|e exact|"
				   "Space pause");
	else
		line_writer__hints(&writer,
				   "h help|q quit|Enter open|e exact|/ filter|s sort|p processes|"
				   "t threads|f functions|l lines|Space pause|r reset");
}

static void draw(struct dashboard *dashboard)
{
	int height = terminal__height();
	int header = MIN(height / 3, 2), selection = height >= 12 && !dashboard->help ? 2 : 0;
	int footer = height >= 5 || dashboard->filter.open || dashboard->complaint;

	terminal__begin_screen(dashboard->shared);
	draw_header(dashboard, header);
	draw_body(dashboard, header, height - selection - footer);
	if (selection)
		draw_selection(dashboard, height - selection - footer);
	if (footer)
		draw_footer(dashboard, height - 1);
	terminal__end_screen();
}

static void read_scene(struct dashboard *dashboard)
{
	const struct scene *scene = dashboard->scene;
	scoped(readings__free) struct readings readings = readings__take(scene, &dashboard->query);

	ranking__replace(&dashboard->ranking,
			 readings__rank(&readings, scene, &dashboard->query, &dashboard->filter));
	if (dashboard->function_page)
		function_page__show(dashboard->function_page, scene);
}

static void close_function_page(struct dashboard *dashboard)
{
	if (dashboard->function_page)
		function_page__free(take(dashboard->function_page));
}

static void list(struct dashboard *dashboard, enum top_view view, u32 pid, u32 tid)
{
	close_function_page(dashboard);
	dashboard->narrowed_from = dashboard->query.view;
	dashboard->query = (struct query){
		.view = view, .pid = pid, .tid = tid, .lines = dashboard->query.lines
	};
	if (dashboard->ranking)
		dashboard->ranking->page.cursor = 0;
}

static void go_back(struct dashboard *dashboard)
{
	if (dashboard->function_page)
		close_function_page(dashboard);
	else if (dashboard->query.pid)
		list(dashboard, dashboard->narrowed_from, 0, 0);
	else if (dashboard->filter.text.len)
		strbuf__free(&dashboard->filter.text);
	else
		list(dashboard, VIEW_FUNCTIONS, 0, 0);
}

static void on_page_key(struct dashboard *dashboard, int key)
{
	const struct rank *rank = selected(dashboard);

	if (dashboard->function_page && dashboard->scene) {
		function_page__key(dashboard->function_page, key);
	} else if (rank && key != PRESS_ENTER) {
		page__key(&dashboard->ranking->page, key);
		dashboard->query.sort = dashboard->ranking->sorted_by;
	} else if (rank && dashboard->scene && dashboard->query.view == VIEW_FUNCTIONS) {
		dashboard->function_page =
			function_page__new(rank->function, rank->pid, dashboard->query.tid);
	} else if (rank) {
		list(dashboard, VIEW_FUNCTIONS, rank->pid, rank->tid);
	}
}

static enum request on_key(struct dashboard *dashboard, int key)
{
	switch (key) {
	case 'q':
		return REQUEST_QUIT;
	case 'r':
		return REQUEST_RESET;
	case 'e':
		return REQUEST_OTHER_MODE;
	case 't':
		list(dashboard, VIEW_THREADS, 0, 0);
		return REQUEST_THREADS;
	case 'f':
	case 'p':
		list(dashboard, key == 'p' ? VIEW_PROCESSES : VIEW_FUNCTIONS, 0, 0);
		break;
	case 'l':
		dashboard->query.lines = !dashboard->query.lines;
		if (dashboard->scene && dashboard->scene->profile->mode == CALLS_EXACT)
			dashboard->complaint =
				xstrdup("only samples have lines: press e for those");
		break;
	case ' ':
		dashboard->paused = !dashboard->paused;
		break;
	case '/':
		close_function_page(dashboard);
		prompt__open(&dashboard->filter);
		break;
	case 'h':
	case '?':
		dashboard->help = page__of_text(help);
		break;
	case PRESS_ESCAPE:
	case PRESS_BACKSPACE:
		go_back(dashboard);
		break;
	default:
		on_page_key(dashboard, key);
	}
	return REQUEST_NONE;
}

static enum request route_key(struct dashboard *dashboard, int key)
{
	if (key == PRESS_HANGUP)
		return REQUEST_QUIT;
	if (key == PRESS_REDRAW)
		return REQUEST_NONE;
	free(take(dashboard->complaint));
	if (dashboard->filter.open)
		prompt__key(&dashboard->filter, key);
	else if (!dashboard->help)
		return on_key(dashboard, key);
	else if (key >= PRESS_UP || key == 'j' || key == 'k')
		page__key(dashboard->help, key);
	else
		page__free(take(dashboard->help));
	return REQUEST_NONE;
}

enum request dashboard__poll(struct dashboard *dashboard)
{
	enum request request = REQUEST_NONE;

	for (int key; !request && (key = terminal__key(false));) {
		request = route_key(dashboard, key);
		if (dashboard->scene)
			read_scene(dashboard);
		draw(dashboard);
	}
	return request;
}

void dashboard__show(struct dashboard *dashboard, struct scene *scene)
{
	if (dashboard->paused && dashboard->scene) {
		scene__free(scene);
		return;
	}
	scene__free_guard(&dashboard->scene);
	dashboard->scene = scene;
	read_scene(dashboard);
	draw(dashboard);
}

static void drop_scene(struct dashboard *dashboard)
{
	if (dashboard->scene)
		scene__free(take(dashboard->scene));
	ranking__free(take(dashboard->ranking));
}

void dashboard__clear(struct dashboard *dashboard)
{
	drop_scene(dashboard);
	dashboard->paused = false;
	draw(dashboard);
}

void dashboard__keep(const struct dashboard *dashboard, struct catalog *catalog)
{
	if (dashboard->scene)
		profile__keep(dashboard->scene->profile);
	if (dashboard->function_page)
		catalog__keep_function(catalog, function_page__query(dashboard->function_page)->of);
}

void dashboard__complain(struct dashboard *dashboard)
{
	free(dashboard->complaint);
	dashboard->complaint = xstrdup(error__message());
}

int dashboard__open(const struct query *query, bool shared, struct dashboard **dashboard)
{
	int err = terminal__open();

	if (err)
		return err;
	*dashboard = xnew(struct dashboard);
	**dashboard = (struct dashboard){ .query = *query, .shared = shared };
	draw(*dashboard);
	return 0;
}

void dashboard__free(struct dashboard *dashboard)
{
	terminal__close();
	drop_scene(dashboard);
	close_function_page(dashboard);
	page__free(dashboard->help);
	strbuf__free(&dashboard->filter.text);
	free(dashboard->complaint);
	free(dashboard);
}
