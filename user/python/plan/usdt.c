// SPDX-License-Identifier: MIT
/* The probes of a build made --with-dtrace. They fire only while their semaphore is raised. */
#include "base/error.h"
#include "elf/sites.h"
#include "python/plan/planner.h"

/* Both come while the frame is the current one. The compiler may have made copies of each. */
static int add_probes(struct planner *planner, const char *name, enum site_role role)
{
	const struct site_meaning meaning = { role, .reg = NO_REG };
	struct plan *plan = planner->plan;
	size_t nr_sites = plan->sites.len;
	struct elf_usdt usdt;

	for (size_t cursor = 0; elf_file__next_usdt(planner->elf, &cursor, &usdt);) {
		u64 offset, semaphore;
		struct insn insn = {};
		int err;

		if (strcmp(usdt.provider, "python") != 0 || strcmp(usdt.name, name) != 0)
			continue;
		elf_file__decode(planner->elf, usdt.address, &insn);
		err = elf_file__usdt_site(planner->elf, &usdt, &offset, &semaphore)
			      ?: planner__add_site(planner, &insn, meaning, name);
		if (err)
			return err;
		vec__last(&plan->sites)->semaphore = semaphore;
	}
	return plan->sites.len > nr_sites ? 0 : fail(-ENOTSUP, "the build has no %s probe", name);
}

int planner__use_usdt(struct planner *planner)
{
	const struct py_version *version = &planner->plan->version;
	int err = add_probes(planner, "function__entry", ROLE_ENTER)
			  ?: add_probes(planner, "function__return", ROLE_LEAVE);

	if (err || !py_version__since(version, 11))
		return err;
	/* In 3.15 throw() and close() enter a generator without function__entry, and add a
	 * traceback. */
	if (py_version__since(version, 15))
		return planner__add_raise_site(planner);
	if (version->minor == 11)
		return fail(-ENOTSUP,
			    "3.11 fires function__entry only under sys.settrace or sys.setprofile");
	return fail(-ENOTSUP, "in 3.12 to 3.14 only a vendor's patch fires function__entry");
}
