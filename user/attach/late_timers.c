// SPDX-License-Identifier: MIT
#include "attach/late_timers.h"

#include "base/error.h"

/* Replaces `program` by its twin in a copy of the object. */
static int load_twin(struct late_timers *late, const struct tracer_bpf *bpf,
		     struct bpf_program **program)
{
	LIBBPF_OPTS(bpf_object_open_opts, opts, .object_name = bpf->skeleton->name);
	struct bpf_program *each;
	struct bpf_map *map;
	int err = 0;

	late->object = bpf_object__open_mem(bpf->skeleton->data, bpf->skeleton->data_sz, &opts);
	if (!late->object)
		return -errno;
	*program = bpf_object__find_program_by_name(late->object, bpf_program__name(*program));
	bpf_object__for_each_program(each, late->object)
		bpf_program__set_autoload(each, each == *program);
	bpf_object__for_each_map(map, late->object)
		err = err
			      ?: bpf_map__reuse_fd(map, bpf_object__find_map_fd_by_name(
								bpf->obj, bpf_map__name(map)));
	return err ?: bpf_object__load(late->object);
}

int late_timers__start(struct late_timers *late, const struct programs *programs,
		       struct timers_opts opts)
{
	int err;

	if (late->timers)
		return 0;
	err = load_twin(late, programs->bpf, &opts.program);
	err = err ? fail(err, "cannot load the BPF program for timers: %s", strerror(-err))
		  : timers__start(&opts, &late->timers);
	if (err)
		late_timers__free(late);
	return err;
}

void late_timers__free(struct late_timers *late)
{
	timers__free(take(late->timers));
	bpf_object__close(take(late->object));
}
