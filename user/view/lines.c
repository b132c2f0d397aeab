// SPDX-License-Identifier: MIT
#include "view/lines.h"

#include "base/clock.h"
#include "base/text.h"
#include "base/units.h"
#include "model/pairing.h"
#include "view/describe.h"

#define DURATION_WIDTH 11
#define TID_WIDTH      7
#define MAX_INDENT     16384

static void put_right(struct strbuf *buf, const struct quantity *quantity, size_t width)
{
	strbuf__pad(buf, ' ', width - MIN(width, quantity->len));
	strbuf__put(buf, quantity->text, quantity->len);
}

static void put_duration(struct output *out, u64 ns, bool at_least)
{
	enum color color = ns >= NS_PER_SEC  ? COLOR_RED
			   : ns >= NS_PER_MS ? COLOR_YELLOW
					     : COLOR_NONE;
	struct quantity time = units__time(ns);

	output__color_on(out, color);
	if (at_least)
		strbuf__putc(&out->buf, '>');
	put_right(&out->buf, &time, DURATION_WIDTH - at_least);
	output__color_off(out, color);
}

static void begin_line(struct lines *lines, struct line_place place, const u64 *duration,
		       bool at_least)
{
	struct quantity tid = units__decimal(place.tid);
	struct strbuf *buf = &lines->out->buf;

	if (!lines->has_header) {
		output__put(lines->out, COLOR_BOLD,
			    lines->out->wall_clock
				    ? "# TIME            DURATION     TID      FUNCTION"
				    : "# DURATION     TID      FUNCTION");
		strbuf__putc(buf, '\n');
		lines->has_header = true;
	}
	output__put_wall_clock(lines->out, place.ts);
	if (duration)
		put_duration(lines->out, *duration, at_least);
	else
		strbuf__pad(buf, ' ', DURATION_WIDTH);
	strbuf__puts(buf, " [");
	put_right(buf, &tid, TID_WIDTH);
	strbuf__puts(buf, "] | ");
	strbuf__pad(buf, ' ', 2 * (size_t)MIN(place.depth, MAX_INDENT));
}

/* Takes the comment's words from `lines->text`. */
static void put_comment(struct lines *lines, enum color color)
{
	output__color_on(lines->out, color);
	strbuf__puts(&lines->out->buf, "/* ");
	text__put_printable(&lines->out->buf, strbuf__str(&lines->text));
	strbuf__puts(&lines->out->buf, " */");
	output__color_off(lines->out, color);
	strbuf__truncate(&lines->text, 0);
}

/* Whatever is in `lines->text` becomes a remark at the end of the line. */
static void end_line(struct lines *lines)
{
	if (lines->text.len) {
		strbuf__putc(&lines->out->buf, ' ');
		put_comment(lines, COLOR_DIM);
	}
	strbuf__putc(&lines->out->buf, '\n');
}

static void remark(struct lines *lines, const char *words)
{
	if (lines->text.len)
		strbuf__puts(&lines->text, ", ");
	strbuf__puts(&lines->text, words);
}

static const char *name_of(struct lines *lines, function_ref ref)
{
	const char **name = vec__slot(&lines->names, ref);

	if (!*name) {
		scoped(strbuf__free) struct strbuf printable = {};

		text__put_printable(&printable, catalog__function(lines->catalog, ref)->name);
		*name = intern__text(&lines->strings, strbuf__str(&printable));
	}
	return *name;
}

static void put_call(struct lines *lines, const struct call_event *call, const char *arguments)
{
	const struct function *function = catalog__function(lines->catalog, call->function);
	enum color color = function->kind != FRAME_PYTHON   ? COLOR_MAGENTA
			   : function->origin == ORIGIN_OWN ? COLOR_BOLD
							    : COLOR_NONE;

	output__color_on(lines->out, color);
	strbuf__puts(&lines->out->buf, name_of(lines, call->function));
	output__color_off(lines->out, color);
	strbuf__putc(&lines->out->buf, '(');
	if (*arguments)
		output__put(lines->out, COLOR_CYAN, arguments);
	strbuf__putc(&lines->out->buf, ')');

	if (lines->out->srcline)
		describe__location(&lines->text, function, 0);
	if (call->flags & CALL_CONTEXT)
		remark(lines, "already running");
	else if (call->flags & CALL_RESUME)
		remark(lines, "resumed");
}

static void put_results(struct lines *lines, const struct call_event *call)
{
	scoped(strbuf__free) struct strbuf results = {};

	if (!call->values.len)
		return;
	values__put_results(&results, &call->values);
	strbuf__puts(&lines->out->buf, " = ");
	output__put(lines->out, COLOR_CYAN, strbuf__str(&results));
}

void lines__open(struct lines *lines, struct line_place place, const struct call_event *call,
		 const char *arguments)
{
	begin_line(lines, place, NULL, false);
	put_call(lines, call, arguments);
	strbuf__puts(&lines->out->buf, " {");
	end_line(lines);
}

void lines__close(struct lines *lines, struct line_place place, const struct call_event *call,
		  const char *arguments)
{
	u64 duration = call__seen_ns(call);

	begin_line(lines, place, call->flags & CALL_CONTEXT ? NULL : &duration,
		   call->how == HOW_UNKNOWN);
	if (!arguments) {
		strbuf__putc(&lines->out->buf, '}');
		put_results(lines, call);
		strbuf__putc(&lines->out->buf, ' ');
		output__color_on(lines->out, COLOR_DIM);
		strbuf__puts(&lines->out->buf, "/* ");
		strbuf__puts(&lines->out->buf, name_of(lines, call->function));
		strbuf__puts(&lines->out->buf, " */");
		output__color_off(lines->out, COLOR_DIM);
	} else {
		put_call(lines, call, arguments);
		put_results(lines, call);
		strbuf__putc(&lines->out->buf, ';');
	}
	if (call->how != HOW_RETURN)
		remark(lines,
		       call->how == HOW_UNKNOWN ? "end not seen" : return_how__name(call->how));
	end_line(lines);
}

static enum color color_of(const struct event *event)
{
	if (event__is(event, TRAIT_ALARMING))
		return COLOR_RED;
	return event__is(event, TRAIT_PYTHON) ? COLOR_GREEN : COLOR_CYAN;
}

static const u64 *duration_of(const struct event *event)
{
	if (event->kind == EVENT_SAMPLE && event->sample.idle)
		return &event->sample.weight_ns;
	return event__duration(event);
}

void lines__event(struct lines *lines, struct line_place place, const struct event *event,
		  const char *title)
{
	if (title)
		strbuf__puts(&lines->text, title);
	else
		describe__event(&lines->text, lines->catalog, event);
	begin_line(lines, place, duration_of(event), false);
	put_comment(lines, color_of(event));
	describe__details(&lines->text, event);
	end_line(lines);
}

void lines__frame(struct lines *lines, struct line_place place, struct frame frame)
{
	begin_line(lines, place, NULL, false);
	strbuf__puts(&lines->text, "at ");
	describe__frame(&lines->text, lines->catalog, frame);
	output__put(lines->out, COLOR_NONE, lines->text.data);
	strbuf__truncate(&lines->text, 0);
	end_line(lines);
}

void lines__switch(struct lines *lines, struct line_place place, u32 call_stack,
		   const struct function *function)
{
	begin_line(lines, place, NULL, false);
	strbuf__printf(&lines->text, "python:switch to stack %u", call_stack);
	if (function)
		strbuf__printf(&lines->text, " (in %s)", function->name);
	put_comment(lines, COLOR_GREEN);
	end_line(lines);
}

void lines__free(struct lines *lines)
{
	vec__free(&lines->names);
	intern__free(&lines->strings);
	strbuf__free(&lines->text);
}
