// SPDX-License-Identifier: MIT
#include "attach/binary.h"

#include "base/alloc.h"
#include "base/error.h"

void binary__add_probe(struct binary *binary, enum probe_purpose purpose,
		       struct bpf_program *program, struct probe probe)
{
	struct binary_probes *probes = binary->probes.len ? vec__last(&binary->probes) : NULL;

	if (!probes || probes->purpose != purpose || probes->set.program != program)
		vec__push(&binary->probes,
			  (struct binary_probes){ purpose, { .program = program } });
	vec__push(&vec__last(&binary->probes)->set.probes, probe);
}

void binary__add_site(struct binary *binary, enum probe_purpose purpose,
		      struct bpf_program *program, const struct extra_site *site)
{
	struct probe probe = { site->offset, site->semaphore, {} };

	probe.cookie.role = site->role;
	probe.cookie.reg = site->operand.reg;
	probe.cookie.in_memory = site->operand.in_memory;
	probe.cookie.number = site->operand.number;
	probe.cookie.stepped = !site->emulated;
	binary__add_probe(binary, purpose, program, probe);
}

void binary__add_sites(struct binary *binary, enum probe_purpose purpose,
		       struct bpf_program *program, const struct plan *plan,
		       enum extra_site_kind kind, const char *what)
{
	scoped(vec__release) extra_site_list sites = {};

	if (extra_sites__find(binary->fd, plan, kind, &sites)) {
		error__prefix("the %s of Python %s cannot be traced", what, plan->version.text);
		binary__add_shortfall(binary);
		return;
	}
	vec__for_each(&sites, site)
		binary__add_site(binary, purpose, program, site);
}

void binary__add_shortfall(struct binary *binary)
{
	vec__push(&binary->shortfalls, xstrdup(error__message()));
}

const struct probe *binary__probe(const struct binary *binary, enum probe_purpose purpose)
{
	vec__for_each(&binary->probes, probes)
		if (probes->purpose == purpose)
			return probes->set.probes.items;
	return NULL;
}

int binary__attach(const struct binary *binary, enum probe_purpose purpose,
		   struct probe_owner owner, link_list *links)
{
	vec__for_each(&binary->probes, probes) {
		int err = 0;

		if (probes->purpose == purpose)
			err = probe_set__attach(&probes->set, binary->fd, owner, links);
		if (err)
			return err;
	}
	return 0;
}
