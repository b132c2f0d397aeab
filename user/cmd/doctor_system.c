// SPDX-License-Identifier: MIT
#include "cmd/doctor_system.h"

#include "base/error.h"
#include "base/json.h"
#include "kernel/features.h"
#include "proc/proc.h"

enum need {
	NEED_NOT,
	NEED_ALWAYS,
	NEED_FOR_PROBES,
	NEED_ONE, /* of the ways to attach */
};

struct check {
	const char *name;
	int (*probe)(void);
	enum need need;
	const char *purpose;
};

static const struct check checks[] = {
	{ "bpf", features__bpf, NEED_ALWAYS, "every capture" },
	{ "btf", features__btf, NEED_ALWAYS, "every capture" },
	{ "kernel-reads", features__kernel_reads, NEED_ALWAYS, "every capture" },
	{ "proc", proc__check_namespace, NEED_ALWAYS, "finding processes" },
	{ "sleepable-uprobes", features__sleepable_uprobes, NEED_FOR_PROBES,
	  "exact calls, and other probes" },
	{ "multi-links", features__multi_links, NEED_ONE, "exact calls, with a quick detach" },
	{ "perf-uprobes", features__perf_uprobes, NEED_ONE, "exact calls without multi links" },
	{ "timers", features__sampling, NEED_NOT, "--sample, top, watch and stalls" },
	{ "watchpoints", features__watchpoints, NEED_NOT, "watch without probing every call" },
	{ "other-users", features__other_users, NEED_NOT, "processes that are not your own" },
	{ "replaced-files", features__replaced_files, NEED_NOT, "a libpython that was upgraded" },
	{ "priority", features__priority, NEED_NOT, "bursts of new processes" },
	{ "kernel-symbols", features__kernel_symbols, NEED_NOT, "naming kernel frames" },
};

static void put_json(struct strbuf *buf, const struct check *check, int err)
{
	struct json json = json__open_line(buf, "check");

	json__string(&json, "name", check->name);
	json__bool(&json, "ok", !err);
	json__string(&json, "needed_for", check->purpose);
	if (err) {
		json__string(&json, "reason", error__message());
		json__string(&json, "remedy", error__remedy_text());
	}
	json__close_line(&json);
}

static void put_text(struct output *out, const struct check *check, int err)
{
	output__put(out, err ? COLOR_RED : COLOR_GREEN, err ? "no " : "ok ");
	strbuf__printf(&out->buf, " %-18s for %s\n", check->name, check->purpose);
	if (err)
		strbuf__printf(&out->buf, "      %s\n", error__message());
	if (err && *error__remedy_text())
		strbuf__printf(&out->buf, "      %s\n", error__remedy_text());
}

int doctor__print_system(struct output *out)
{
	bool lacking = false, loadable = true, attachable = false;
	int err;

	for (const struct check *check = checks; check < checks + ARRAY_SIZE(checks); check++) {
		err = check->probe();
		lacking = lacking || (err && check->need == NEED_ALWAYS);
		loadable = loadable && !(err && check->need == NEED_FOR_PROBES);
		attachable = attachable || (!err && check->need == NEED_ONE);
		if (out->json)
			put_json(&out->buf, check, err);
		else
			put_text(out, check, err);
	}
	err = output__flush(out);
	if (err || (loadable && attachable && !lacking))
		return err;
	return fail(-ENOTSUP, lacking ? "nothing can be traced here; recordings can be read"
				      : "calls cannot be probed here; --sample needs no uprobes");
}
