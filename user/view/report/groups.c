// SPDX-License-Identifier: MIT
#include "view/report/groups.h"

#include "base/alloc.h"
#include "view/describe.h"

/* Temporary files and peers' ports never stop being new. */
#define MAX_DETAILED_GROUPS 20000

static const struct column common_columns[] = {
	{ "total_ns", "TOTAL", COLUMN_TIME, COLUMN_SUM },
	{ "count", "COUNT", COLUMN_COUNT, COLUMN_SUM },
	{ "p50_ns", "P50", COLUMN_TIME, 0 },
	{ "p99_ns", NULL, COLUMN_TIME, 0 },
	{ "max_ns", "MAX", COLUMN_TIME, 0 },
};

static int push(struct sink *sink, const struct event *event)
{
	struct groups *groups = container_of(sink, struct groups, sink);
	bool is_call = event->kind == EVENT_CALL || event->kind == EVENT_RETURN;

	if (event->kind == EVENT_NAME && event->name.owner == NAME_THREAD)
		hashmap__slot(&groups->thread_names, event->tid)->pointer =
			(void *)catalog__add_string(groups->catalog, event->name.name);
	else if (event->kind == EVENT_EXIT)
		hashmap__remove(&groups->thread_names, event->tid);
	else if (event->kind == EVENT_START)
		groups->start_ts = event->ts;
	if (!is_call)
		groups->gathering->gather(groups, event);
	if (!is_call || groups->gathering->blames)
		call_stacks__track(&groups->call_stacks, event);
	return 0;
}

static void release(struct sink *sink)
{
	struct groups *groups = container_of(sink, struct groups, sink);

	vec__for_each(&groups->all, group)
		free(group->latency);
	vec__free(&groups->all);
	vec__free_all(&groups->listed);
	intern__free(&groups->keys);
	hashmap__drop(&groups->thread_names);
	call_stacks__free(&groups->call_stacks);
	free(groups);
}

struct groups *groups__new(struct catalog *catalog, const struct gathering *gathering)
{
	struct groups *groups = xnew(struct groups);

	groups->sink = (struct sink){ push, .free = release };
	groups->catalog = catalog;
	groups->gathering = gathering;
	call_stacks__init(&groups->call_stacks, 0, gathering->thread_size);
	return groups;
}

struct group *groups__add(struct groups *groups, struct group_key key, u64 duration_ns)
{
	struct group *group =
		vec__slot(&groups->all, intern__add(&groups->keys, &key, sizeof(key)));

	group->key = key;
	group->function = key.function ? key.function->name : NULL;
	latency__count(&group->latency, duration_ns);
	node_stats__add(&group->stats, &(struct node_stats){ .calls = 1,
							     .total_ns = duration_ns,
							     .min_ns = duration_ns,
							     .max_ns = duration_ns });
	return group;
}

const struct function *groups__culprit(struct groups *groups, const struct event *event)
{
	return describe__culprit(groups->catalog,
				 call_stacks__stack(&groups->call_stacks, groups->catalog, event));
}

const char *groups__detail(struct groups *groups, const char *text)
{
	if (!text)
		return NULL;
	return catalog__add_string(groups->catalog,
				   groups->all.len < MAX_DETAILED_GROUPS ? text : "<others>");
}

struct table *groups__table(const struct groups *groups)
{
	struct table *table = table__new(common_columns, ARRAY_SIZE(common_columns));
	const struct group_column *own = groups->gathering->columns;
	cleanup(free) union cell *cells = NULL;

	for (size_t i = 0; own[i].column.key; i++)
		vec__push(&table->columns, own[i].column);
	cells = xcalloc(table->columns.len, sizeof(*cells));
	vec__for_each(&groups->all, group) {
		cells[0].number = group->stats.total_ns;
		cells[1].number = group->stats.calls;
		cells[2].number = node_stats__percentile(&group->stats, group->latency, 50);
		cells[3].number = node_stats__percentile(&group->stats, group->latency, 99);
		cells[4].number = group->stats.max_ns;
		for (size_t i = 0; own[i].column.key; i++)
			memcpy(&cells[ARRAY_SIZE(common_columns) + i],
			       (char *)group + own[i].member, sizeof(*cells));
		table__add(table, cells);
	}
	table__sort(table, "total");
	return table;
}
