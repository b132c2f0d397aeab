// SPDX-License-Identifier: MIT
#include "sources/values/plan.h"

#include <math.h>

#include "sources/patterns.h"

/* The kernel has no int of more than 60 bits, so this stands for any larger literal. */
#define BEYOND_INTS 0x1p62L

static void plan_number(struct planned_test *test, long double number)
{
	double real = (double)number;
	u64 bits;

	memcpy(&bits, &real, sizeof(bits));
	test->kind = real == number ? TEST_NUMBER : TEST_LEFT;
	test->real = logic__order_real(bits);
	test->floor = (s64)floorl(MIN(MAX(number, -BEYOND_INTS), BEYOND_INTS));
	test->has_fraction = floorl(number) != number;
}

/* Text with a backslash may be how something else is spelt out, and a type's name is in UTF-8. */
static bool plan_text(struct planned_test *test, const char *text, bool is_of_type)
{
	return logic__is_equality(test->holds_for) && !strchr(text, '\\') &&
	       !path_key__from_text(&test->text, text) &&
	       (!is_of_type || test->text.size == strlen(text));
}

static void plan_test(struct planned_test *test, const struct comparison *comparison,
		      bool is_of_type)
{
	const struct literal *literal = &comparison->literal;

	test->holds_for = comparison->holds_for;
	if (literal->kind == LITERAL_NONE)
		test->kind = TEST_NONE;
	else if (literal->kind == LITERAL_STRING)
		test->kind = plan_text(test, literal->text, is_of_type) ? TEST_TEXT : TEST_LEFT;
	else if (literal->kind != LITERAL_BYTES)
		plan_number(test, literal->number);
	if (literal->kind == LITERAL_BOOL && comparison->by_identity)
		test->kind = TEST_BOOL;
}

static void plan_condition(struct value_plan *plan, const struct value_request *request)
{
	const struct condition *condition = &request->condition;

	if (condition->steps.len > MAX_LOGIC_STEPS)
		return;
	for (size_t i = 0; i < condition->comparisons.len; i++) {
		u8 path = request->compared[i];

		plan_test(&plan->tests[i], &condition->comparisons.items[i],
			  path != THE_DURATION && plan->paths[path].wrap == WRAP_TYPE);
		if (path == THE_DURATION)
			plan->duration_tests |= 1U << i;
		else
			plan->paths[path].tests |= 1U << i;
	}
	vec__for_each(&condition->steps, step)
		plan->logic[plan->logic_len++] = (__s8)*step;
}

void value_plan__add_readers(struct programs *programs)
{
	programs->config.objects = true;
	bpf_map__set_max_entries(programs->bpf->maps.object_readers,
				 libbpf_num_possible_cpus() * READERS_A_CPU);
}

void value_plan__install(struct programs *programs, const struct filter *filter)
{
	const struct value_request *request = &filter->values;
	struct value_plan *plan = &programs->bpf->bss->value_plan;
	pattern_list lists[MAX_READINGS] = {};

	if (!request->wants.len && !request->condition.text)
		return;
	value_plan__add_readers(programs);
	programs->config.values = true;
	programs->config.reads_at_return =
		value_request__reads_results(request) || value_request__late_tests(request);
	for (size_t i = 0; i < request->paths.len; i++)
		plan->paths[i] = request->paths.items[i].plan;
	vec__for_each(&request->wants, want)
		(want->at_return ? plan->at_return : plan->at_entry)[want->list] |= 1U
										    << want->path;
	plan_condition(plan, request);

	if (request->condition.text || plan->at_entry[0] || plan->at_return[0])
		lists[0] = filter->only;
	for (size_t i = 0; i < request->patterns.len; i++)
		lists[i + 1] =
			(pattern_list){ (const char **)&request->patterns.items[i], .len = 1 };
	patterns__install_readings(programs, lists);
}

void value_plan__add_layout(struct programs *programs, const struct plan *plan)
{
	if (plan)
		programs->bpf->bss->object_layouts[plan->layout.build] = plan->offsets;
}
