// SPDX-License-Identifier: MIT
#include "agent/services.h"

#include <string.h>

#include "agent/program.h"
#include "base/alloc.h"
#include "base/text.h"

struct member {
	struct identity identity;
	struct service *service; /* NULL if it is not traced */
};

const char *const identity_keys[NR_IDENTITY_LABELS] = { "program", "unit", "container", "pod",
							"namespace" };

const char *identity__value(const struct identity *identity, size_t index)
{
	const struct placement *in = &identity->placement;

	return (const char *[]){ identity->program, in->unit, in->container, in->pod,
				 in->namespace }[index];
}

char *identity__service_name(const struct identity *identity)
{
	const struct placement *in = &identity->placement;

	if (in->namespace && in->container)
		return xasprintf("%s/%s", in->namespace, in->container);
	if (!in->container && in->unit && text__ends_with(in->unit, ".service"))
		return xstrndup(in->unit, strlen(in->unit) - strlen(".service") ?: SIZE_MAX);
	return xstrdup(in->container ?: identity->program);
}

static bool identity__equal(const struct identity *a, const struct identity *b)
{
	for (size_t i = 0; i < NR_IDENTITY_LABELS; i++)
		if (strcmp(identity__value(a, i) ?: "", identity__value(b, i) ?: "") != 0)
			return false;
	return true;
}

static void identity__free(struct identity *identity)
{
	free(identity->program);
	placement__free(&identity->placement);
}

static struct service *find_service(struct services *services, const struct identity *identity)
{
	struct service *service;

	vec__for_each(&services->all, each)
		if (identity__equal(&(*each)->identity, identity))
			return *each;
	if (services->all.len > MAX_SERVICES)
		return services->all.items[0];
	service = xnew(struct service);
	service->identity.program = xstrdup(identity->program);
	placement__assign(&service->identity.placement, &identity->placement);
	vec__push(&services->all, service);
	return service;
}

static void free_service(struct services *services, struct service *service)
{
	services->room_for_functions += (s64)service->totals.calls.len;
	identity__free(&service->identity);
	totals__free(&service->totals);
	free(service);
}

static void join(struct services *services, struct member *member)
{
	member->service = find_service(services, &member->identity);
	member->service->processes++;
}

static void remove_member(struct services *services, u32 pid, u64 now)
{
	cleanup(free) struct member *member = hashmap__remove(&services->processes, pid);

	if (!member)
		return;
	identity__free(&member->identity);
	if (!member->service)
		services->untraced--;
	else if (!--member->service->processes)
		member->service->emptied_ns = now;
}

static void add_member(struct services *services, u32 pid, const struct process_event *process)
{
	struct member *member = hashmap__object(&services->processes, pid, sizeof(*member));

	member->identity.program = program__name(process->command ?: "");
	placement__assign(&member->identity.placement, &process->placement);
	if (process->reason)
		services->untraced++;
	else
		join(services, member);
}

struct service *services__add(struct services *services, const struct catalog *catalog,
			      const struct event *event)
{
	const struct member *member;
	struct service *service;

	if (event->kind == EVENT_PROCESS || event->kind == EVENT_EXEC ||
	    (event->kind == EVENT_EXIT && event->exit.last_thread))
		remove_member(services, event->pid, event->ts);
	if (event->kind == EVENT_PROCESS &&
	    strcmp(event->process.reason ?: "", REASON_NOT_PYTHON) != 0)
		add_member(services, event->pid, &event->process);
	member = hashmap__get(&services->processes, event->pid);
	service = member && member->service ? member->service : services->all.items[0];
	totals__add(&service->totals, catalog, event, &services->room_for_functions);
	return service;
}

void services__sweep(struct services *services, u64 now)
{
	struct service *other = services->all.items[0];
	size_t kept = 0;

	vec__for_each(&services->all, each) {
		struct service *service = *each;

		if (service == other || service->processes || service->users ||
		    now < service->emptied_ns + SERVICE_LINGER_NS)
			services->all.items[kept++] = service;
		else
			free_service(services, service);
	}
	services->all.len = kept;
	if (!other->processes || kept > MAX_SERVICES)
		return;
	hashmap__for_each(&services->processes, entry) {
		struct member *member = entry->pointer;

		if (member->service == other) {
			other->processes--;
			join(services, member);
		}
	}
}

void services__init(struct services *services)
{
	*services = (struct services){ .room_for_functions = MAX_TIMED_FUNCTIONS };
	find_service(services, &(struct identity){ .program = "other" });
}

void services__free(struct services *services)
{
	hashmap__for_each(&services->processes, entry)
		identity__free(&((struct member *)entry->pointer)->identity);
	hashmap__free_all(&services->processes);
	vec__for_each(&services->all, service)
		free_service(services, *service);
	vec__free(&services->all);
}
