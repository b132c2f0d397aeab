// SPDX-License-Identifier: MIT
#include "cmd/flight/flight.h"

#include "base/alloc.h"
#include "base/error.h"
#include "base/time_of_day.h"
#include "cmd/flight/writer.h"
#include "store/history.h"

/* So that a file has what follows a trigger too, such as the handling of an exception. */
#define AFTERMATH_NS (250 * NS_PER_MS)

/* Between two files of one trigger. It doubles for as long as that keeps firing. */
#define FIRST_PAUSE_NS NS_PER_SEC

/* A trigger at work. */
struct alarm {
	const struct trigger *trigger;
	u64 fired_ts; /* when it first did since its last file, or 0 */
	u64 written_ts, pause_ns;
	bool ever_fired;
};

struct flight {
	struct sink sink;
	const struct flight_opts *opts;
	struct catalog *catalog;
	struct history *history;
	struct flight_writer writer;
	VEC(struct alarm) alarms;
	u64 now;

	/* Of the next file. */
	struct strbuf causes;
	u64 from_ts; /* it is to reach back at least so far; 0 if none is wanted */
	bool requested;
	bool is_news; /* something other than a trigger that keeps firing asks for it */
};

static u64 unix_offset_ns(void)
{
	return clock__read(CLOCK_REALTIME) - clock__now();
}

static u64 stretch_start(const struct flight *flight)
{
	u64 start_ts = flight->now - MIN(flight->opts->last_ns, flight->now);

	return MIN(start_ts, flight->from_ts ?: start_ts);
}

static void add_cause(struct flight *flight, const char *cause, u64 from_ts)
{
	strbuf__printf(&flight->causes, "%s%s", flight->causes.len ? "; " : "", cause);
	flight->from_ts = MIN(flight->from_ts ?: UINT64_MAX, MAX(from_ts, 1));
}

static void take_request(struct flight *flight)
{
	if (!flight->requested)
		add_cause(flight, "SIGUSR2", stretch_start(flight));
	flight->requested = flight->is_news = true;
}

/* The file says it too, in the words that -r and --tid take. */
static void fire(struct flight *flight, struct alarm *alarm, const struct event *event,
		 u64 start_ts)
{
	scoped(strbuf__free) struct strbuf note = {};
	u64 offset_ns = unix_offset_ns();
	size_t heading;

	strbuf__puts(&note, "trigger: ");
	heading = note.len;
	trigger__describe(alarm->trigger, flight->catalog, event, &note);
	strbuf__printf(&note, " in thread %u, at %s", event->tid,
		       time_of_day__text(start_ts + offset_ns, 3).text);
	if (start_ts < event->ts)
		strbuf__printf(&note, "~%s",
			       time_of_day__text(event->ts + offset_ns + NS_PER_MS, 3).text);
	history__add(flight->history, &(struct event){ EVENT_NOTE, event->pid, event->tid,
						       .ts = event->ts, .loss = { 1, note.data } });
	add_cause(flight, note.data + heading, start_ts);

	if (event->ts >= alarm->written_ts + 2 * alarm->pause_ns)
		alarm->pause_ns = 0;
	flight->is_news |= !alarm->pause_ns;
	alarm->fired_ts = event->ts;
	alarm->ever_fired = true;
}

/* No file is put off for so long that its cause would be gone. */
static bool is_due(const struct flight *flight)
{
	u64 reach_ns = history__reach_ns(flight->history);

	vec__for_each(&flight->alarms, alarm) {
		u64 due_ts = MAX(alarm->fired_ts + MIN(AFTERMATH_NS, reach_ns / 10),
				 alarm->written_ts + MIN(alarm->pause_ns, reach_ns / 2));

		if (alarm->fired_ts && flight->now >= due_ts)
			return true;
	}
	return flight->requested;
}

static int write_file(struct flight *flight)
{
	struct excerpt excerpt = history__excerpt(flight->history, stretch_start(flight));
	bool spare = !flight->is_news;

	excerpt.unix_offset_ns = unix_offset_ns();
	vec__for_each(&flight->alarms, alarm) {
		if (!alarm->fired_ts)
			continue;
		alarm->fired_ts = 0;
		alarm->written_ts = flight->now;
		alarm->pause_ns =
			MIN(2 * alarm->pause_ns ?: FIRST_PAUSE_NS, flight->opts->last_ns / 2);
	}
	flight->from_ts = 0;
	flight->requested = flight->is_news = false;
	return flight_writer__start(&flight->writer, excerpt, strbuf__detach(&flight->causes),
				    spare);
}

static void report_silent_triggers(const struct flight *flight)
{
	vec__for_each(&flight->alarms, alarm) {
		const struct trigger *trigger = alarm->trigger;

		if (alarm->ever_fired || trigger->kind == TRIGGER_CRASH)
			continue;
		notify("--trigger '%s' never fired", trigger->text);
		if (trigger->kind == TRIGGER_SLOW_CALL && !flight->catalog->generation)
			patterns__report_unmatched(&trigger->patterns, "--trigger",
						   flight->catalog);
	}
}

static int finish(struct flight *flight)
{
	int err;

	add_cause(flight, "the end of the capture", flight->now);
	flight->is_news = true;
	err = write_file(flight) ?: flight_writer__finish(&flight->writer);
	report_silent_triggers(flight);
	return err;
}

static int push(struct sink *sink, const struct event *event)
{
	struct flight *flight = container_of(sink, struct flight, sink);
	u64 start_ts;

	flight->now = MAX(flight->now, event->ts);
	if (event->kind == EVENT_REQUEST) {
		history__advance(flight->history, flight->now, stretch_start(flight));
		take_request(flight);
		return 0;
	}
	history__add(flight->history, event);
	if (event->kind == EVENT_CALL)
		return 0;
	vec__for_each(&flight->alarms, alarm)
		if (!alarm->fired_ts &&
		    trigger__fires(alarm->trigger, flight->catalog, event, &start_ts))
			fire(flight, alarm, event, start_ts);
	return event->kind == EVENT_END ? finish(flight) : 0;
}

static int flush(struct sink *sink, u64 now)
{
	struct flight *flight = container_of(sink, struct flight, sink);

	flight->now = MAX(flight->now, now);
	history__advance(flight->history, flight->now, stretch_start(flight));
	return 0;
}

int flight__tend(struct sink *sink, struct capture *capture)
{
	struct flight *flight = container_of(sink, struct flight, sink);

	if (!flight->from_ts || !is_due(flight) || flight->writer.busy)
		return 0;
	return capture__catch_up(capture) ?: write_file(flight);
}

void flight__keep(struct sink *sink)
{
	history__keep(container_of(sink, struct flight, sink)->history);
}

static void release(struct sink *sink)
{
	struct flight *flight = container_of(sink, struct flight, sink);

	flight_writer__free(&flight->writer);
	history__free(flight->history);
	vec__free(&flight->alarms);
	strbuf__free(&flight->causes);
	free(flight);
}

int flight__new(const struct flight_opts *opts, struct catalog *catalog, struct sink **sink)
{
	static const struct trigger crash = { .kind = TRIGGER_CRASH };
	struct flight *flight = xnew(struct flight);
	int err;

	*flight = (struct flight){ { push, flush, .free = release }, opts, .catalog = catalog };
	flight->history = history__new(catalog, opts->last_ns, opts->max_size);
	err = series__open(&flight->writer.series, opts->path, DEFAULT_RECORDING, opts->max_files);
	if (err) {
		release(&flight->sink);
		return err;
	}
	vec__push(&flight->alarms, (struct alarm){ .trigger = &crash });
	vec__for_each(&opts->triggers, trigger)
		if (trigger->kind != TRIGGER_CRASH)
			vec__push(&flight->alarms, (struct alarm){ .trigger = trigger });
	*sink = &flight->sink;
	return 0;
}
