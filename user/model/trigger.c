// SPDX-License-Identifier: MIT
#include "model/trigger.h"

#include <ctype.h>

#include "base/alloc.h"
#include "base/error.h"
#include "base/text.h"
#include "base/units.h"
#include "model/filter/filter.h"
#include "model/pairing.h"

/* Between the parts of a trigger. Only the first needs quotes in a shell. */
#define JOINTS ">=:@" BLANKS

/* If `*text` begins with one of these words, passes it and the joint after it. */
static bool take_word(const char **text, const char *const *words)
{
	size_t len = strcspn(*text, JOINTS);

	for (; *words; words++) {
		if (strlen(*words) == len && !strncasecmp(*text, *words, len)) {
			*text += len + strspn(*text + len, JOINTS);
			return true;
		}
	}
	return false;
}

#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })

static int malformed(const char *text)
{
	error__set("'%s' is not like 'handle>200ms', exception:KeyError or stall", text);
	error__remedy("a function needs a time, and > needs quotes in a shell");
	return -EINVAL;
}

static int parse_time(struct trigger *trigger, const char *text)
{
	int err = units__parse_time(text, &trigger->min_ns);

	return err || trigger->min_ns ? err : fail(-EINVAL, "'%s' is not above zero", text);
}

/* The time is the first part that begins as a number does. NULL if there is none. */
static const char *find_time(const char *text)
{
	for (const char *at = text; *at; at++)
		if (isdigit((u8)at[*at == '.']) && (at == text || strchr(JOINTS, at[-1])))
			return at;
	return NULL;
}

static int parse_slow_call(struct trigger *trigger, const char *text)
{
	const char *time = find_time(text), *end = time, *opening;

	if (!time)
		return malformed(trigger->text);
	while (end > text && strchr(JOINTS, end[-1]))
		end--;
	/* The first > of "<lambda>>1s" is the name's. */
	opening = memrchr(text, '<', end - text);
	end += opening && *end == '>' && !memchr(opening, '>', end - opening);
	trigger->kind = TRIGGER_SLOW_CALL;
	patterns__add(&trigger->patterns, text, end - text);
	return parse_time(trigger, time);
}

/* By custom a class has a capital, and a function has none. */
static bool looks_like_type(const char *text)
{
	const char *dot = strrchr(text, '.'), *name = dot ? dot + 1 : text;

	return !find_time(text) && isupper((u8)name[strspn(name, "*_")]);
}

int trigger__parse(struct trigger *trigger, const char *text)
{
	*trigger = (struct trigger){ .text = xstrdup(text) };
	text = text__skip_blanks(text);
	if (text__is_word(text, "crash"))
		return 0;
	if (take_word(&text, WORDS("stall", "stalls"))) {
		trigger->kind = TRIGGER_STALL;
		return *text ? parse_time(trigger, text) : 0;
	}
	if (take_word(&text, WORDS("exception", "exceptions")) || looks_like_type(text)) {
		trigger->kind = TRIGGER_EXCEPTION;
		patterns__add(&trigger->patterns, text, strlen(text));
		return find_time(text) ? malformed(trigger->text) : 0;
	}
	/* Alone before a time, "slow" is taken for a function's name. */
	if (!take_word(&text, WORDS("duration"))) {
		const char *rest = text;

		if (take_word(&rest, WORDS("slow", "call")) && find_time(rest) != rest)
			text = rest;
	}
	return parse_slow_call(trigger, text);
}

void trigger__free(struct trigger *trigger)
{
	vec__free_all(&trigger->patterns);
	free(trigger->text);
}

static char *lower_case(const char *text)
{
	char *copy = xstrdup(text);

	for (char *at = copy; *at; at++)
		*at = (char)tolower((u8)*at);
	return copy;
}

/* A type may come without its module, so the pattern's is not held against it then. */
static bool matches_type(const struct trigger *trigger, const char *type)
{
	cleanup(free) char *name = lower_case(type);

	vec__for_each(&trigger->patterns, typed) {
		cleanup(free) char *pattern = lower_case(*typed);
		const char *dot = strchr(name, '.') ? NULL : strrchr(pattern, '.');

		if (pattern__matches_name(dot && isalpha((u8)dot[1]) ? dot + 1 : pattern, name))
			return true;
	}
	return !trigger->patterns.len;
}

/* As far as it is known; 0 unless the event ends a call or a stall. */
static u64 duration_of(const struct event *event)
{
	switch (event->kind) {
	case EVENT_RETURN:
		return event->call.how == HOW_YIELD
			       ? 0
			       : call__whole_ns(&event->call) ?: call__seen_ns(&event->call);
	case EVENT_TIMED_CALL:
		return event->timed_call.duration_ns;
	case EVENT_STALL:
		return MAX(event->stall.duration_ns, event->stall.turn_ns);
	default:
		return 0;
	}
}

static const struct function *function_of(const struct catalog *catalog, const struct event *event)
{
	return catalog__function(catalog, event->kind == EVENT_RETURN ? event->call.function
								      : event->timed_call.function);
}

static bool is_slow_call(const struct trigger *trigger, const struct catalog *catalog,
			 const struct event *event)
{
	return event->kind != EVENT_STALL && duration_of(event) >= trigger->min_ns &&
	       filter__verdict(&(struct filter){ .only = trigger->patterns },
			       function_of(catalog, event));
}

static bool matches(const struct trigger *trigger, const struct catalog *catalog,
		    const struct event *event)
{
	switch (trigger->kind) {
	case TRIGGER_SLOW_CALL:
		return is_slow_call(trigger, catalog, event);
	case TRIGGER_EXCEPTION:
		return event->kind == EVENT_EXCEPTION &&
		       matches_type(trigger, event->exception.type);
	case TRIGGER_STALL:
		return event->kind == EVENT_STALL && duration_of(event) >= trigger->min_ns;
	default:
		return event->kind == EVENT_CRASH;
	}
}

bool trigger__fires(const struct trigger *trigger, const struct catalog *catalog,
		    const struct event *event, u64 *start_ts)
{
	u64 duration_ns;

	if (!matches(trigger, catalog, event))
		return false;
	duration_ns =
		duration_of(event) + (event->kind == EVENT_RETURN ? event->call.unseen_ns : 0);
	*start_ts = event->kind == EVENT_TIMED_CALL ? event->timed_call.start_ns
						    : event->ts - MIN(duration_ns, event->ts);
	return true;
}

static bool is_lower_bound(const struct event *event)
{
	return event->kind == EVENT_RETURN ? !call__whole_ns(&event->call)
					   : event->timed_call.how == HOW_UNKNOWN;
}

void trigger__describe(const struct trigger *trigger, const struct catalog *catalog,
		       const struct event *event, struct strbuf *out)
{
	struct quantity time = units__short_time(duration_of(event));

	switch (trigger->kind) {
	case TRIGGER_SLOW_CALL:
		return strbuf__printf(out, "%s took %s%s", function_of(catalog, event)->name,
				      is_lower_bound(event) ? "at least " : "", time.text);
	case TRIGGER_EXCEPTION:
		return strbuf__printf(out, "%s was raised", event->exception.type);
	case TRIGGER_STALL:
		return strbuf__printf(out, "the event loop stalled for %s", time.text);
	default:
		return strbuf__printf(out, "process %u crashed", event->pid);
	}
}
