// SPDX-License-Identifier: MIT
#include "view/report/report.h"

#include "base/error.h"
#include "base/text.h"

static const struct report_kind *const kinds[] = {
	&report_by_function, &report_by_line,	 &report_by_task,  &report_by_thread,
	&report_by_process,  &report_by_syscall, &report_by_wait,  &report_by_gil,
	&report_by_gc,	     &report_by_import,	 &report_by_stall, &report_by_exception,
};

int report__find_kind(const char *name, const struct report_kind **kind)
{
	scoped(strbuf__free) struct strbuf choices = {};

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		*kind = kinds[i];
		if (text__is_word(name, kinds[i]->name))
			return 0;
		strbuf__printf(&choices, "%s%s", i ? ", " : "", kinds[i]->name);
	}
	error__set("there is no report by '%s'", name);
	error__remedy("choose one of %s", choices.data);
	return -EINVAL;
}

int report__check_source(const struct report_kind *kind, const struct start_event *start)
{
	if (kind->shape.by_line && start->call_mode != CALLS_SAMPLED) {
		error__set("the recording has no samples, and only they tell lines apart");
		error__remedy("record again with --sample");
		return -ENODATA;
	}
	if (!(kind->extra_events & ~start->extra_events))
		return 0;
	error__set("the recording has no %s events", kind->name);
	error__remedy("record again with -e %s", kind->name);
	return -ENODATA;
}
