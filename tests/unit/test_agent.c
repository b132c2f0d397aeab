// SPDX-License-Identifier: MIT
#include "agent/program.h"
#include "agent/window.h"
#include "http/address.h"
#include "scratch.h"

static void programs_have_short_names(void **state)
{
	static const char *const cases[][2] = {
		{ "python3 /srv/app.py --token x", "app.py" },
		{ "/usr/bin/python3.11 -u -X dev -Wignore /usr/bin/gunicorn a:b", "gunicorn" },
		{ "python -Bm celery worker", "celery" },
		{ "python -mhttp.server", "http.server" },
		{ "python3 -c import secret", "python3" },
		{ "python3 - secret", "python3" },
		{ "python3 -m", "python3" },
		{ "gunicorn: worker [app]", "gunicorn" },
		{ "[celeryd: a@b]", "celeryd" },
		{ "ipython-backup.py secret", "ipython-backup.py" },
		{ "python-exporter secret", "python-exporter" },
		{ "/usr/bin/uwsgi secret", "uwsgi" },
		{ "", "python" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		cleanup(free) char *name = program__name(cases[i][0]);

		assert_string_equal(name, cases[i][1]);
	}
}

static void addresses_are_loopback_unless_named(void **state)
{
	static const char *const cases[][2] = {
		{ "9464", "127.0.0.1:9464" },	      { ":9464", "127.0.0.1:9464" },
		{ " Localhost:80 ", "127.0.0.1:80" }, { "http://0.0.0.0:80/", "0.0.0.0:80" },
		{ "[::1]:80", "[::1]:80" },	      { "[10.0.0.1]:80", "10.0.0.1:80" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct listen_address address;
		cleanup(free) char *text = NULL;

		assert_int_equal(listen_address__parse(cases[i][0], &address), 0);
		text = listen_address__text(&address);
		assert_string_equal(text, cases[i][1]);
	}
}

static struct service *announce(struct services *services, u32 pid)
{
	cleanup(free) char *command = xasprintf("python3 job%u.py", pid);

	return services__add(services, NULL,
			     &(struct event){ EVENT_PROCESS, pid,
					      .process = { .command = command, .version = "3" } });
}

static void services_are_bounded_and_make_room(void **state)
{
	scoped(services__free) struct services services;
	struct event sample = { EVENT_SAMPLE, .pid = MAX_SERVICES + 1 };

	services__init(&services);
	for (u32 pid = 1; pid <= MAX_SERVICES; pid++)
		announce(&services, pid);
	assert_string_equal(announce(&services, sample.pid)->identity.program, "other");

	services__add(&services, NULL, &(struct event){ EVENT_EXEC, 1, .ts = 5 });
	services__add(&services, NULL,
		      &(struct event){ EVENT_EXIT, 2, .ts = 5, .exit.last_thread = true });
	services__sweep(&services, SERVICE_LINGER_NS);
	assert_int_equal(services.all.len, MAX_SERVICES + 1);
	services__sweep(&services, SERVICE_LINGER_NS + 5);
	assert_int_equal(services.all.len, MAX_SERVICES);
	assert_string_equal(services__add(&services, NULL, &sample)->identity.program, "job257.py");
}

static void functions_are_bounded(void **state)
{
	cleanup(catalog__free) struct catalog *catalog = catalog__new();
	scoped(totals__free) struct totals totals = {};
	s64 room = 2;

	for (const char *name = "abcde"; *name; name++) {
		struct event call = { .kind = EVENT_TIMED_CALL };

		call.timed_call.function =
			catalog__add_function(catalog, &(struct function){ .name = name });
		totals__add(&totals, catalog, &call, &room);
	}
	assert_int_equal(totals.calls.len, 3);
	assert_string_equal(totals.functions.all.items[2].data, "other");
	assert_int_equal(totals.calls.items[2].durations.counts[0], 3);
}

static void a_full_window_loses_no_time(void **state)
{
	cleanup(catalog__free) struct catalog *catalog = catalog__new();
	struct window_context context = { .catalog = catalog };
	struct service service = {};
	scoped(window__free) struct window window = { &context, .time = TIME_WALL };
	struct event sample = { EVENT_SAMPLE, .ts = 1, .sample.weight_ns = 3 };

	for (u32 line = 0; line < MAX_WINDOW_SUMS + 100; line++) {
		sample.stack = catalog__add_stack(catalog, &(struct frame){ 0, line }, 1);
		window__add(&window, &service, &sample);
	}
	assert_int_equal(window.sums.len, MAX_WINDOW_SUMS + 1);
	assert_int_equal(vec__last(&window.sums)->ns, 300);
	assert_int_equal(context.folded, 100);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(programs_have_short_names),
		cmocka_unit_test(addresses_are_loopback_unless_named),
		cmocka_unit_test(services_are_bounded_and_make_room),
		cmocka_unit_test(functions_are_bounded),
		cmocka_unit_test(a_full_window_loses_no_time),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
