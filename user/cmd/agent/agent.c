// SPDX-License-Identifier: MIT
#include "base/error.h"
#include "cmd/agent/loop.h"
#include "cmd/command.h"

#define DEFAULT_PORT	    "9464"
#define DEFAULT_INTERVAL_NS (15 * NS_PER_SEC)
#define MIN_INTERVAL_NS	    (100 * NS_PER_MS)
#define DEFAULT_SLOW_NS	    (10 * NS_PER_MS)
#define NEVER_SLOW_NS	    (3600 * NS_PER_SEC) /* only a recording has room for a call's breakdown */
#define DEFAULT_OVERHEAD    10			/* percent */
#define RING_SIZE	    (2 << 20)

struct agent_args {
	struct run_opts run;
	struct agent_opts agent;
	struct watch_opts watch;
	struct flight_opts flight;
	struct filter timed; /* -F, and the triggers' functions; its lists are borrowed */
	bool no_idle, no_stalls, gc;
};

static int serve(struct run *run)
{
	struct agent_args *args = container_of(run->opts, struct agent_args, run);

	run->filter = args->timed;
	return loop__run(run, &args->agent, &args->flight);
}

static int fit_capture(struct agent_args *args)
{
	struct capture_opts *capture = &args->run.capture;

	capture->target.all |= !target__is_given(&capture->target);
	capture->call_mode = CALLS_SAMPLED;
	capture->sample_hz = capture->sample_hz ?: DEFAULT_SAMPLE_HZ;
	capture->idle = args->agent.waits = !args->no_idle;
	capture->no_sched = capture->caller_waits = capture->sparing = true;
	capture->buffer_size = capture->buffer_size ?: RING_SIZE;
	capture->extra_events = (args->no_stalls ? 0 : EXTRA_STALL) | (args->gc ? EXTRA_GC : 0);
	capture->max_overhead = capture->max_overhead ?: DEFAULT_OVERHEAD;
	args->watch.slow_ns = args->flight.last_ns ? DEFAULT_SLOW_NS : NEVER_SLOW_NS;
	args->watch.exact = args->flight.watch.exact = capture->patch;
	if (args->run.filter.only.len)
		capture->watch = &args->watch;
	args->timed = args->run.filter;
	capture->takes_requests = capture->every_exit = true;
	capture->no_thread_names = !args->flight.last_ns;
	return args->flight.last_ns ? flight_opts__fit(&args->flight, capture, &args->timed) : 0;
}

static int run_agent(void *data, const char *command_line)
{
	struct agent_args *args = data;
	struct push_opts *push = &args->agent.push;

	push->interval_ns = push->interval_ns ?: DEFAULT_INTERVAL_NS;
	if (push->interval_ns < MIN_INTERVAL_NS) {
		error__set("--interval must be at least 100ms");
		return command__misuse("agent");
	}
	if (!args->agent.listen.size && !push->to[PUSH_PYROSCOPE].url && !push->to[PUSH_OTLP].url &&
	    !args->flight.last_ns)
		listen_address__parse(DEFAULT_PORT, &args->agent.listen);
	if (fit_capture(args))
		return command__misuse("agent");
	return run__command(&args->run, command_line, serve);
}

static int parse_address(const struct option *option, const char *text, void *field)
{
	return listen_address__parse(text, field);
}

static int parse_url(const struct option *option, const char *text, void *field)
{
	return url__check(text) ?: option_text.parse(option, text, field);
}

static int parse_labels(const struct option *option, const char *text, void *field)
{
	return labels__parse(field, text);
}

static void release_labels(void *field)
{
	labels__free(field);
}

static const struct option_type option_address = { .parse = parse_address };
static const struct option_type option_url = { .parse = parse_url };
static const struct option_type option_labels = { parse_labels, release_labels,
						  .repeatable = true };

static const struct option agent_options[] = {
	{ OPTION("listen", 0, "ADDR", address, struct agent_opts, listen),
	  .help = "Serve /metrics and /debug/pprof/profile at PORT, on loopback, or at HOST:PORT."
		  " With no other output, the default is " DEFAULT_PORT },
	{ OPTION("pyroscope", 0, "URL", url, struct agent_opts, push.to[PUSH_PYROSCOPE].url),
	  .help = "Push profiles to this Pyroscope server" },
	{ OPTION("otlp", 0, "URL", url, struct agent_opts, push.to[PUSH_OTLP].url),
	  .help = "Push profiles to this OpenTelemetry receiver, over HTTP" },
	{ OPTION("pyroscope-headers", 0, "FILE", path, struct agent_opts,
		 push.to[PUSH_PYROSCOPE].headers_file),
	  .needs = "pyroscope",
	  .help = "Send the headers on the lines of this file, which is read for each push" },
	{ OPTION("otlp-headers", 0, "FILE", path, struct agent_opts,
		 push.to[PUSH_OTLP].headers_file),
	  .needs = "otlp", .help = "The same for --otlp" },
	{ OPTION("ca-file", 0, "FILE", path, struct agent_opts, push.ca_file),
	  .needs = "pyroscope otlp", .help = "Trust these certificates, and not the system's" },
	{ OPTION("interval", 0, "TIME", time, struct agent_opts, push.interval_ns),
	  .needs = "pyroscope otlp", .help = "The time between pushes; the default is 15s" },
	{ OPTION("label", 0, "KEY=VALUE", labels, struct agent_opts, labels),
	  .help = "Add a label to all metrics and profiles" },
	{},
};

static const struct option event_options[] = {
	{ OPTION("filter", 'F', "PAT", words, struct agent_args, run.filter.only),
	  .help = "Time each call of these functions, as watch does" },
	{ OPTION("gc", 0, NULL, flag, struct agent_args, gc),
	  .help = "Time each garbage collection, which takes probes in every process" },
	{ OPTION("no-idle", 0, NULL, flag, struct agent_args, no_idle),
	  .help = "Leave out time off the CPU" },
	{ OPTION("no-stalls", 0, NULL, flag, struct agent_args, no_stalls),
	  .help = "Leave out the stalls of event loops" },
	{},
};

static const struct option_group groups[] = {
	{ TARGET_GROUP(struct agent_args, run.capture.target) },
	{ GROUP("Agent", agent_options, struct agent_args, agent) },
	{ .title = "Events", .options = event_options },
	{ FLIGHT_GROUP(struct agent_args, flight) },
	{ CAPTURE_GROUP(struct agent_args, run.capture),
	  .only = "duration sample buffer-size link" },
	{ GROUP(NULL, capture_options, struct agent_args, run.capture),
	  .only = "patch max-overhead", .needs = "filter trigger" },
	{ LIBRARY_GROUP(struct agent_args, run.filter), .only = "own" },
	{},
};

static const struct example examples[] = {
	{ "sudo pybpftrace agent --listen 9464 -F handle_request",
	  "Serve the metrics and profiles of every Python process, with one function's latency" },
	{ "sudo pybpftrace agent --pyroscope http://localhost:4040 --label region=eu",
	  "Push their profiles" },
	{ "sudo pybpftrace agent --listen 9464 --last 2m --trigger 'handle_request>1s'",
	  "Also keep a flight recorder" },
	{},
};

const struct command agent_command = {
	.name = "agent",
	.usage = "[OPTIONS] [TARGET]",
	.summary = "Stay on, and feed Prometheus, Pyroscope or OpenTelemetry",
	.description =
		"Samples Python processes on and off the CPU until it is stopped, serves metrics "
		"and pprof profiles, and pushes profiles. It can also time a few functions, "
		"and keep a flight recorder. The target defaults to -a.",
	.groups = groups,
	.examples = examples,
	.args_size = sizeof(struct agent_args),
	.run = run_agent,
};
