// SPDX-License-Identifier: MIT
#include "view/info.h"

#include "base/alloc.h"
#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "base/units.h"

#define MAX_COMMAND_SHOWN 40
#define MAX_NAMED	  20 /* untraced processes with one reason, on stderr */

void info__say_shortfalls(const struct summary *summary, struct output *out,
			  void (*say)(struct output *out, const char *heading, const char *text))
{
	vec__for_each(&summary->losses, loss) {
		cleanup(free) char *text =
			xasprintf("%s event%s: %s", units__count(loss->count).text,
				  units__plural(loss->count), loss->cause);
		say(out, "lost", text);
	}
	vec__for_each(&summary->gaps, gap) {
		cleanup(free) char *text = xasprintf(
			"calls were not traced for %s, in %s gap%s: %s",
			units__short_time(gap->duration_ns).text, units__count(gap->count).text,
			units__plural(gap->count), gap->cause);
		say(out, "gaps", text);
	}
	vec__for_each(&summary->notes, note) {
		cleanup(free) char *text = note->count > 1
						   ? xasprintf("%s (%s times)", note->cause,
							       units__count(note->count).text)
						   : xstrdup(note->cause);
		say(out, "note", text);
	}
}

static void say_on_stderr(struct output *out, const char *heading, const char *sentence)
{
	notify("%s: %s", heading, sentence);
}

static void put_short_command(struct strbuf *out, const char *command)
{
	size_t len = text__clip(command, MAX_COMMAND_SHOWN);

	strbuf__printf(out, " (%.*s%s)", (int)len, command, command[len] ? "..." : "");
}

static void notify_reason(const struct summary *summary, const char *reason)
{
	scoped(strbuf__free) struct strbuf who = {};
	size_t count = 0;

	vec__for_each(&summary->processes, process) {
		if (!process->about.reason || strcmp(process->about.reason, reason) != 0 ||
		    ++count > MAX_NAMED)
			continue;
		strbuf__printf(&who, "%spid %u", who.len ? ", " : "", process->pid);
		if (process->about.command && process->about.command[0])
			put_short_command(&who, process->about.command);
	}
	if (count > MAX_NAMED)
		strbuf__printf(&who, " and %zu more", count - MAX_NAMED);
	notify("not traced: %s: %s", strbuf__str(&who), reason);
}

static void notify_untraced(const struct summary *summary)
{
	scoped(intern__free) struct intern reasons = {};

	vec__for_each(&summary->processes, process)
		if (process->about.reason)
			intern__add(&reasons, process->about.reason, strlen(process->about.reason));
	vec__for_each(&reasons.all, reason)
		notify_reason(summary, reason->data);
	if (summary->forgotten_untraced)
		notify("not traced: %s more processes",
		       units__count(summary->forgotten_untraced).text);
}

/* NULL if something was captured, or nothing was to be expected. */
static const char *why_nothing(const struct summary *summary)
{
	if (summary__has_findings(summary))
		return NULL;
	if (!summary->traced)
		return summary->counts[EVENT_PROCESS] ? "no process could be traced"
						      : "no Python process was found";
	if (summary->lost)
		return "the events were lost";
	if (summary->start.call_mode == CALLS_EXACT && summary->start.sample_hz)
		return "no call was probed, and no thread was running Python code when sampled";
	if (summary->start.call_mode == CALLS_EXACT)
		return "no Python function was called, or none that the filters select; the target may be idle";
	if (summary->start.call_mode == CALLS_SAMPLED)
		return "no thread was running Python code when sampled; --idle shows where threads wait";
	if (summary->events && !summary->start.extra_events)
		return NULL;
	return "none of the requested events happened";
}

void info__notify(const struct summary *summary, const char *label)
{
	scoped(strbuf__free) struct strbuf line = {};
	const char *why = why_nothing(summary);

	if (label)
		strbuf__printf(&line, "%s: ", label);
	if (summary->aggregated)
		strbuf__printf(&line, "%s call%s counted, ", units__count(summary->aggregated).text,
			       units__plural(summary->aggregated));
	notify("%s%s event%s, %s lost, %s process%s traced in %s", strbuf__str(&line),
	       units__count(summary->events).text, units__plural(summary->events),
	       units__count(summary->lost).text, units__count(summary->traced).text,
	       summary->traced == 1 ? "" : "es",
	       units__short_time(summary__duration_ns(summary)).text);
	info__say_shortfalls(summary, NULL, say_on_stderr);
	notify_untraced(summary);
	if (why)
		notify("nothing was captured: %s", why);
}

/* Returns whether the capture has any of it. */
static bool notify_about_range(const struct summary *summary, const struct time_range *range)
{
	u64 start_ns = summary->start.unix_time_ns, duration_ns = summary__duration_ns(summary);
	u64 from_ns = time_range__resolve(range, start_ns).from_ns;
	bool has_clock = time_range__has_clock(range);

	if (from_ns <= duration_ns) {
		if (has_clock && !range->from.month && !range->to.month &&
		    from_ns + NS_PER_DAY <= duration_ns)
			notify("-r was taken from %s; for a later day, give the date too",
			       time_of_day__dated_text(start_ns + from_ns).text);
		return true;
	}
	/* No one has typed it, and --diff says what is wrong. */
	if (range->preceding)
		return false;
	if (has_clock)
		notify("-r lies outside the capture, which by this time zone's clock runs from %s to %s",
		       time_of_day__dated_text(start_ns).text,
		       time_of_day__dated_text(start_ns + duration_ns).text);
	else
		notify("-r begins at %s, past the end; give a stretch within the %s that were captured",
		       units__short_time(from_ns).text, units__short_time(duration_ns).text);
	return false;
}

void info__notify_unmatched(const struct summary *summary, const struct filter *filter)
{
	scoped(strbuf__free) struct strbuf seen = {};

	if (!notify_about_range(summary, &filter->range))
		return;
	vec__for_each(&summary->tids, tid)
		strbuf__printf(&seen, "%s%u", seen.len ? ", " : "; try one that has, such as ",
			       *tid);
	vec__for_each(&filter->tids, tid)
		if (!summary__has_thread(summary, *tid))
			notify("--tid %u matched no thread that has events%s", *tid,
			       strbuf__str(&seen));
}

static void put_causes(struct json *json, const char *key, const cause_list *causes)
{
	json__open_array(json, key);
	vec__for_each(causes, cause) {
		json__open_object(json, NULL);
		json__string(json, "cause", cause->cause);
		json__uint(json, "count", cause->count);
		if (cause->duration_ns)
			json__uint(json, "duration_ns", cause->duration_ns);
		json__close_object(json);
	}
	json__close_array(json);
}

int info__print_summary_line(const struct summary *summary, struct output *out)
{
	struct json json = json__open_line(&out->buf, "summary");

	json__uint(&json, "events", summary->events);
	json__uint(&json, "lost", summary->lost);
	json__open_array(&json, "untraced");
	vec__for_each(&summary->processes, process) {
		if (!process->about.reason)
			continue;
		json__open_object(&json, NULL);
		json__uint(&json, "pid", process->pid);
		json__string(&json, "reason", process->about.reason);
		json__string(&json, "command", process->about.command);
		json__close_object(&json);
	}
	json__close_array(&json);
	if (summary->forgotten_untraced)
		json__uint(&json, "more_untraced", summary->forgotten_untraced);
	if (summary->aggregated)
		json__uint(&json, "aggregated_calls", summary->aggregated);
	json__uint(&json, "duration_ns", summary__duration_ns(summary));
	put_causes(&json, "losses", &summary->losses);
	put_causes(&json, "gaps", &summary->gaps);
	put_causes(&json, "notes", &summary->notes);
	json__close_line(&json);
	return output__flush(out);
}
