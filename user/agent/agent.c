// SPDX-License-Identifier: MIT
#include "agent/agent.h"

#include <poll.h>

#include "agent/metrics.h"
#include "agent/pulls.h"
#include "base/alloc.h"
#include "base/error.h"

#define SWEEP_NS (10 * NS_PER_SEC)

struct agent {
	struct sink sink;
	struct services services;
	struct window_context context;
	struct pushes pushes;
	pull_list pulls;
	struct http_server *server; /* NULL if it does not listen */
	struct metrics_input metrics;
	u64 sweep_ns;
};

static int push(struct sink *sink, const struct event *event)
{
	struct agent *agent = container_of(sink, struct agent, sink);
	struct service *service = services__add(&agent->services, agent->context.catalog, event);

	if (event->kind == EVENT_START) {
		agent->context.period_ns = NS_PER_SEC / event->start.sample_hz;
		agent->context.host = xstrdup(event->start.host);
	} else if (event->kind == EVENT_SAMPLE) {
		window__add(&agent->pushes.window, service, event);
		vec__for_each(&agent->pulls, pull)
			pull__add(pull, service, event);
	}
	return 0;
}

static void begin_pull(struct agent *agent, struct http_request *request, enum window_time time)
{
	if (time & TIME_OFF_CPU && !agent->metrics.waits)
		http_request__refuse(request, HTTP_NOT_FOUND, "this agent runs with --no-idle");
	else
		pulls__begin(&agent->pulls, request,
			     (struct window){ &agent->context, time, .by_process = true });
}

static void handle(void *context, struct http_request *request, const char *path)
{
	static const char paths[] = "/metrics\n"
				    "/debug/pprof/profile?seconds=30\n"
				    "/debug/pprof/off_cpu?seconds=30\n"
				    "/debug/pprof/wall?seconds=30\n";
	struct agent *agent = context;
	struct strbuf body = {};

	if (!strcmp(path, "/metrics")) {
		metrics__put(&agent->metrics, &body);
		http_request__answer(request, METRICS_TYPE, &body);
	} else if (!strcmp(path, "/debug/pprof/profile")) {
		begin_pull(agent, request, TIME_ON_CPU);
	} else if (!strcmp(path, "/debug/pprof/off_cpu")) {
		begin_pull(agent, request, TIME_OFF_CPU);
	} else if (!strcmp(path, "/debug/pprof/wall")) {
		begin_pull(agent, request, TIME_WALL);
	} else if (!strcmp(path, "/")) {
		strbuf__puts(&body, paths);
		http_request__answer(request, "text/plain; charset=utf-8", &body);
	} else {
		http_request__refuse(request, HTTP_NOT_FOUND,
				     "there is no such page; / lists them");
	}
}

static void stop(struct agent *agent)
{
	pulls__answer(&agent->pulls, clock__now(), true);
	if (agent->server)
		http_server__free(take(agent->server));
	pushes__close(&agent->pushes);
}

static void release(struct sink *sink)
{
	struct agent *agent = container_of(sink, struct agent, sink);

	stop(agent);
	vec__free(&agent->pulls);
	services__free(&agent->services);
	free((char *)agent->context.host);
	free(agent);
}

static int listen_at(struct agent *agent, struct listen_address *address)
{
	cleanup(free) char *text = NULL;
	int err = http_server__open(address, handle, agent, &agent->server);

	if (err == -EADDRINUSE)
		error__remedy("choose another port with --listen");
	if (err)
		return err;
	text = listen_address__text(address);
	notify("listening on http://%s", text);
	return 0;
}

int agent__open(struct agent_opts *opts, struct catalog *catalog, struct agent **result)
{
	struct agent *agent = xnew(struct agent);
	int err;

	agent->sink = (struct sink){ push, .free = release };
	agent->context = (struct window_context){ catalog, .labels = &opts->labels };
	agent->metrics = (struct metrics_input){ &agent->services, &agent->context,
						 .pushes = &agent->pushes, .waits = opts->waits };
	services__init(&agent->services);
	err = pushes__open(&agent->pushes, &opts->push, &agent->context);
	if (!err && opts->listen.size)
		err = listen_at(agent, &opts->listen);
	if (err)
		release(&agent->sink);
	else
		*result = agent;
	return err;
}

struct sink *agent__sink(struct agent *agent)
{
	return &agent->sink;
}

void agent__wait(struct agent *agent, int other, int longest_ms)
{
	struct pollfd inputs[] = { { other, .events = POLLIN }, { -1, .events = POLLIN } };
	u64 due = MIN(pushes__due_ns(&agent->pushes), pulls__due_ns(&agent->pulls));
	u64 now = clock__now(), wait_ns = MIN(due - MIN(now, due), longest_ms * NS_PER_MS);
	int timeout_ms = (int)howmany(wait_ns, NS_PER_MS);

	if (agent->server) {
		inputs[1].fd = http_server__fd(agent->server);
		timeout_ms = http_server__timeout_ms(agent->server, timeout_ms);
	}
	poll(inputs, ARRAY_SIZE(inputs), timeout_ms);
}

bool agent__ends_pull(const struct agent *agent, u64 now)
{
	return now >= pulls__due_ns(&agent->pulls);
}

int agent__tend(struct agent *agent, const struct summary *summary, double overhead, u64 now)
{
	agent->metrics.summary = summary;
	agent->metrics.overhead = overhead;
	pulls__answer(&agent->pulls, now, false);
	if (agent->server)
		http_server__run(agent->server);
	if (now >= agent->sweep_ns) {
		services__sweep(&agent->services, now);
		agent->sweep_ns = now + SWEEP_NS;
	}
	return now >= pushes__due_ns(&agent->pushes) ? pushes__cut(&agent->pushes, now) : 0;
}

void agent__keep(const struct agent *agent)
{
	window__keep(&agent->pushes.window);
	vec__for_each(&agent->pulls, pull)
		window__keep(&pull->window);
}

int agent__finish(struct agent *agent)
{
	int err = pushes__cut(&agent->pushes, clock__now());

	stop(agent);
	return err;
}
