// SPDX-License-Identifier: MIT
#include "tui/terminal.h"

#include <curses.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <termios.h>

#include "base/error.h"
#include "base/job_control.h"
#include "base/strbuf.h"
#include "tui/line_writer.h"

#define ESCAPE_DELAY_MS 25

/* Static, because a signal handler must find it. */
static struct {
	SCREEN *screen;
	volatile sig_atomic_t taken;
	pid_t owner;
	struct termios modes;
	struct strbuf leave; /* what a handler writes, since endwin() is not safe in one */
	char handler_stack[1 << 16];
} terminal;

static void give_back(void)
{
	if (!terminal.taken || getpid() != terminal.owner)
		return;
	terminal.taken = false;
	if (write(STDOUT_FILENO, terminal.leave.data, terminal.leave.len) >= 0)
		tcsetattr(STDOUT_FILENO, TCSANOW, &terminal.modes);
}

static void die_of(int number)
{
	give_back();
	raise(number);
}

/* On a stack of its own, so that a stack overflow is caught too. */
static void catch_endings(void)
{
	static const char harmless[] = { SIGCHLD, SIGCONT, SIGSTOP, SIGTSTP,
					 SIGTTIN, SIGTTOU, SIGURG,  SIGWINCH };
	stack_t stack = { .ss_sp = terminal.handler_stack,
			  .ss_size = sizeof(terminal.handler_stack) };
	struct sigaction action = { .sa_handler = die_of, .sa_flags = SA_RESETHAND | SA_ONSTACK };
	struct sigaction old;
	stack_t old_stack;

	if (!sigaltstack(NULL, &old_stack) && (old_stack.ss_flags & SS_DISABLE))
		sigaltstack(&stack, NULL);
	for (int number = 1; number < NSIG; number++)
		if (!memchr(harmless, number, sizeof(harmless)) && !sigaction(number, NULL, &old) &&
		    old.sa_handler == SIG_DFL)
			sigaction(number, &action, NULL);
	atexit(give_back);
}

static void prepare_leaving(void)
{
	static const char *const steps[] = { "sgr0", "cnorm", "rmkx", "rmcup" };

	for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
		const char *step = tigetstr(steps[i]) ?: "";

		/* A delay, written as $<5>, is for tputs() and not for the terminal. */
		strbuf__put(&terminal.leave, step,
			    (strstr(step, "$<") ?: strchr(step, '\0')) - step);
	}
}

/* Containers and services seldom set a locale, yet their terminals speak UTF-8. */
static void choose_locale(void)
{
	const char *name = setlocale(LC_CTYPE, "");

	if (!name || (!strcmp(name, "C") && !getenv("LC_ALL")))
		setlocale(LC_CTYPE, "C.UTF-8");
}

bool terminal__is_usable(void)
{
	const char *type = getenv("TERM");

	return isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) && type && *type &&
	       strcmp(type, "dumb") != 0;
}

int terminal__open(void)
{
	if (tcgetattr(STDOUT_FILENO, &terminal.modes))
		return fail_errno("cannot read the terminal's settings");
	choose_locale();
	catch_endings();
	job_control__step_aside();
	terminal.screen = newterm(NULL, stdout, stdin);
	job_control__step_in();
	if (!terminal.screen) {
		error__set("the terminal type '%s' is not known here", getenv("TERM") ?: "");
		error__remedy("try TERM=xterm-256color");
		return -ENOTTY;
	}
	prepare_leaving();
	terminal.owner = getpid();
	terminal.taken = true;

	cbreak();
	noecho();
	keypad(stdscr, true);
	nodelay(stdscr, true);
	set_escdelay(ESCAPE_DELAY_MS);
	curs_set(0);
	line_writer__choose_colors();
	return 0;
}

void terminal__close(void)
{
	terminal__suspend();
	delscreen(take(terminal.screen));
}

void terminal__suspend(void)
{
	endwin();
	terminal.taken = false;
}

void terminal__resume(void)
{
	terminal.taken = true;
	refresh();
}

static int translate(int function_key)
{
	static const struct {
		int curses, ours;
	} keys[] = {
		{ KEY_UP, PRESS_UP },	      { KEY_DOWN, PRESS_DOWN },
		{ KEY_LEFT, PRESS_LEFT },     { KEY_RIGHT, PRESS_RIGHT },
		{ KEY_PPAGE, PRESS_PAGE_UP }, { KEY_NPAGE, PRESS_PAGE_DOWN },
		{ KEY_HOME, PRESS_HOME },     { KEY_END, PRESS_END },
		{ KEY_ENTER, PRESS_ENTER },   { KEY_BACKSPACE, PRESS_BACKSPACE },
	};

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		if (keys[i].curses == function_key)
			return keys[i].ours;
	return PRESS_REDRAW;
}

static int typed_key(void)
{
	wint_t key;
	int kind = get_wch(&key);

	if (kind == ERR)
		return PRESS_NOTHING;
	if (kind == KEY_CODE_YES)
		return translate(key);
	if (key == PRESS_CONTROL('L')) {
		clearok(curscr, true);
		return PRESS_REDRAW;
	}
	return key == '\b' ? PRESS_BACKSPACE : (int)key;
}

int terminal__key(bool wait)
{
	/* Now and then, for a resize that came just before poll() and so did not interrupt it. */
	const int recheck_ms = 500;
	struct pollfd input = { .fd = STDIN_FILENO, .events = POLLIN };

	for (;;) {
		int key = typed_key();

		if (key != PRESS_NOTHING)
			return key;
		if (poll(&input, 1, wait ? recheck_ms : 0) > 0 && (input.revents & ~POLLIN))
			return PRESS_HANGUP;
		if (!wait)
			return PRESS_NOTHING;
	}
}

int terminal__height(void)
{
	return LINES;
}

int terminal__width(void)
{
	return COLS;
}

void terminal__begin_screen(bool afresh)
{
	erase();
	if (afresh)
		redrawwin(stdscr);
}

void terminal__end_screen(void)
{
	refresh();
}
