// SPDX-License-Identifier: MIT
#include "tui/dashboard.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "base/error.h"
#include "tui/closeup.h"
#include "tui/terminal.h"

static const char help[] = "Up Down  k j\tMove; also PgUp, PgDn, Home and End\n"
			   "Enter\tCallers, callees and latencies; or a process's functions\n"
			   "Esc\tBack; then drop the filter\n"
			   "f p t\tList functions, processes or threads\n"
			   "l\tTell a function's lines apart, when sampling\n"
			   "s\tSort by the next column\n"
			   "/\tFilter by function, command, cgroup or pid\n"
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
	struct closeup *closeup;
	struct page *help;
};

static void draw_header(const struct dashboard *dashboard, int lines)
{
	const struct scene *scene = dashboard->scene;
	scoped(strbuf__free) struct strbuf what = {}, load = {}, span = {}, scope = {};
	struct pen first = pen__line(lines > 0 ? 0 : -1, STYLE_PLAIN);
	struct pen second = pen__line(lines > 1 ? 1 : -1, STYLE_PLAIN);
	bool alarming;

	pen__text(&first, STYLE_BOLD, "pybpftrace top  ");
	if (!scene) {
		pen__text(&first, STYLE_DIM, "gathering");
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
		pen__aside(&first, STYLE_MATCH, " PAUSED ");
	pen__text(&first, STYLE_PLAIN, what.data);
	pen__aside(&first, STYLE_DIM, span.data);
	pen__aside(&second, STYLE_WARM, strbuf__str(&scope));
	pen__text(&second, alarming ? STYLE_HOT : STYLE_PLAIN, load.data);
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
	struct pen first = pen__line(y, STYLE_PLAIN), second = pen__line(y + 1, STYLE_PLAIN);
	function_ref function = rank ? rank->function : 0;
	u32 pid = rank ? rank->pid : 0;
	const struct scene_process *process;

	if (dashboard->closeup) {
		function = closeup__query(dashboard->closeup)->of;
		pid = closeup__query(dashboard->closeup)->pid;
	}
	process = scene ? scene__process(scene, pid) : NULL;
	if (!process)
		return;
	if (function)
		pen__function(&first, catalog__function(scene->profile->catalog, function));
	else
		pen__text(&first, STYLE_WARM, process->reason);
	pen__printf(&second, STYLE_ACCENT, "%u  ", pid);
	pen__printf(&second, STYLE_DIM, "%s  ", process->version);
	pen__cell(&second, STYLE_PLAIN,
		  MIN(pen__measure(process->command), pen__room(&second) * 2 / 3), FIT_TAIL,
		  process->command);
	second.x++;
	pen__cell(&second, STYLE_DIM, pen__room(&second), FIT_TAIL, process->cgroup);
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
	struct pen pen;

	if (dashboard->help) {
		page__draw(dashboard->help, y, end);
	} else if (dashboard->scene && dashboard->closeup) {
		closeup__draw(dashboard->closeup, y, end);
	} else if (dashboard->scene) {
		page__draw(&dashboard->ranking->page, y, end);
		if (!selected(dashboard)) {
			pen = pen__line(y + 2, STYLE_PLAIN);
			pen__printf(&pen, STYLE_DIM, "  %s", why_empty(dashboard));
		}
	}
}

static void draw_footer(const struct dashboard *dashboard, int y)
{
	struct pen pen = pen__line(y, STYLE_PLAIN);

	if (dashboard->filter.open)
		prompt__draw(&dashboard->filter, &pen, "Filter: ");
	else if (dashboard->complaint)
		pen__text(&pen, STYLE_HOT, dashboard->complaint);
	else if (dashboard->help)
		pen__hints(&pen, "Esc back");
	else if (dashboard->closeup)
		pen__hints(&pen, "h help|q quit|Esc back|Enter follow|Tab other list|e exact|"
				 "Space pause");
	else
		pen__hints(&pen, "h help|q quit|Enter open|e exact|/ filter|s sort|p processes|"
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
	if (dashboard->closeup)
		closeup__show(dashboard->closeup, scene);
}

static void close_closeup(struct dashboard *dashboard)
{
	if (dashboard->closeup)
		closeup__free(take(dashboard->closeup));
}

static void list(struct dashboard *dashboard, enum top_view view, u32 pid, u32 tid)
{
	close_closeup(dashboard);
	dashboard->narrowed_from = dashboard->query.view;
	dashboard->query = (struct query){
		.view = view, .pid = pid, .tid = tid, .lines = dashboard->query.lines
	};
	if (dashboard->ranking)
		dashboard->ranking->page.cursor = 0;
}

static void go_back(struct dashboard *dashboard)
{
	if (dashboard->closeup)
		close_closeup(dashboard);
	else if (dashboard->query.pid)
		list(dashboard, dashboard->narrowed_from, 0, 0);
	else if (dashboard->filter.text.len)
		prompt__free(&dashboard->filter);
	else
		list(dashboard, VIEW_FUNCTIONS, 0, 0);
}

static void on_page_key(struct dashboard *dashboard, int key)
{
	const struct rank *rank = selected(dashboard);

	if (dashboard->closeup && dashboard->scene) {
		closeup__key(dashboard->closeup, key);
	} else if (rank && key != PRESS_ENTER) {
		page__key(&dashboard->ranking->page, key);
		dashboard->query.sort = dashboard->ranking->sorted_by;
	} else if (rank && dashboard->scene && dashboard->query.view == VIEW_FUNCTIONS) {
		dashboard->closeup = closeup__new(dashboard->scene->profile->catalog,
						  rank->function, rank->pid, dashboard->query.tid);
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
		close_closeup(dashboard);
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
	if (dashboard->scene)
		scene__free(dashboard->scene);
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

void dashboard__clear(struct dashboard *dashboard, struct catalog *catalog)
{
	if (dashboard->closeup)
		closeup__move(dashboard->closeup, catalog);
	drop_scene(dashboard);
	dashboard->paused = false;
	draw(dashboard);
}

bool dashboard__is_paused(const struct dashboard *dashboard)
{
	return dashboard->paused;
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
	close_closeup(dashboard);
	page__free(dashboard->help);
	prompt__free(&dashboard->filter);
	free(dashboard->complaint);
	free(dashboard);
}
