/* SPDX-License-Identifier: MIT */
/*
 * The terminal on stdin and stdout, while a full-screen view has it. It is put back as it was found
 * however the program ends: by returning, by exit(), by a signal or by a crash.
 */
#pragma once

#include "base/base.h"

/* A key is a Unicode character or one of these. */
enum {
	PRESS_NOTHING = 0,
	PRESS_TAB = '\t',
	PRESS_ENTER = '\n',
	PRESS_ESCAPE = 0x1b,
	PRESS_BACKSPACE = 0x7f,

	PRESS_UP = 0x110000,
	PRESS_DOWN,
	PRESS_LEFT,
	PRESS_RIGHT,
	PRESS_PAGE_UP,
	PRESS_PAGE_DOWN,
	PRESS_HOME,
	PRESS_END,
	PRESS_REDRAW, /* the window changed, or the key means nothing */
	PRESS_HANGUP, /* the terminal is gone */
};

#define PRESS_CONTROL(letter) ((letter)&0x1f)

/* Whether stdin and stdout are a terminal that can move its cursor. */
bool terminal__is_usable(void);

int terminal__open(void);
void terminal__close(void);

/* Around a time in which another program has the terminal. */
void terminal__suspend(void);
void terminal__resume(void);

/* The next key; without `wait`, PRESS_NOTHING if none was typed. */
int terminal__key(bool wait);

int terminal__height(void);
int terminal__width(void);

/* Around the drawing of one screen. `afresh` also paints over what others have written. */
void terminal__begin_screen(bool afresh);
void terminal__end_screen(void);
