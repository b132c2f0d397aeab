// SPDX-License-Identifier: MIT
#include "kernel/parallel_load.h"

#include <fcntl.h>
#include <sys/mman.h>

#include "base/alloc.h"
#include "base/threading.h"
#include "kernel/kernel_types.h"
#include "offsets.h"

#include "config.h"
#include "counter.h"
#include "state.h"
#include "stub_area.h"
#include "value_plan.h"

/* After the types that it refers to. */
#include <tracer.skel.h>

#define NR_SHARES 2

struct load_share {
	struct tracer_bpf *bpf;
	int err;
};

struct parallel_load {
	int types_fd; /* what CO-RE relocates against */
	struct tracer_bpf *bpf;
	struct load_share shares[NR_SHARES];
	struct tracer_bpf *late;
};

static struct tracer_bpf *open_object(const struct parallel_load *load)
{
	cleanup(free) char *types = xasprintf("/proc/self/fd/%d", load->types_fd);
	LIBBPF_OPTS(bpf_object_open_opts, opts, .btf_custom_path = types);

	return tracer_bpf__open_opts(&opts);
}

int parallel_load__open(struct parallel_load **load, struct tracer_bpf **bpf)
{
	struct parallel_load *new = *load = xnew(struct parallel_load);

	new->types_fd = memfd_create("kernel types", MFD_CLOEXEC);
	*bpf = new->bpf = new->types_fd < 0 ? NULL : open_object(new);
	return *bpf ? 0 : fail_errno("cannot open the BPF object");
}

/* A limit on the size of files holds for a memfd too. All of the types serve as well, slowly. */
static int provide_types(const struct parallel_load *load)
{
	cleanup(close) int all = -1;

	if (!kernel_types__write(bpf_object__btf(load->bpf->obj), load->types_fd))
		return 0;
	all = open(KERNEL_BTF_PATH, O_RDONLY | O_CLOEXEC);
	return all < 0 || dup3(all, load->types_fd, O_CLOEXEC) < 0 ? -errno : 0;
}

/* The tracepoints take about as long as the rest. */
static int share_of(const struct bpf_program *program)
{
	enum bpf_prog_type type = bpf_program__type(program);

	return type == BPF_PROG_TYPE_RAW_TRACEPOINT || type == BPF_PROG_TYPE_TRACING;
}

static int open_share(struct parallel_load *load, int share)
{
	const struct bpf_object_skeleton *skeleton = load->bpf->skeleton;
	struct tracer_bpf *copy = load->shares[share].bpf = open_object(load);

	if (!copy)
		return -errno;
	for (int i = 0; i < skeleton->prog_cnt; i++) {
		struct bpf_program *original = *skeleton->progs[i].prog;
		struct bpf_program *twin = *copy->skeleton->progs[i].prog;
		bool ours = share_of(original) == share && bpf_program__autoload(original);

		bpf_program__set_autoload(twin, ours);
		if (!ours)
			continue;
		bpf_program__set_expected_attach_type(twin,
						      bpf_program__expected_attach_type(original));
		bpf_program__set_autoload(original, false);
		*skeleton->progs[i].prog = twin;
	}
	return 0;
}

static int reuse_maps(const struct bpf_object *from, struct bpf_object *to)
{
	struct bpf_map *map, *twin = NULL;

	bpf_object__for_each_map(map, from) {
		int err;

		twin = bpf_object__next_map(to, twin);
		err = bpf_map__reuse_fd(twin, bpf_map__fd(map));
		if (err)
			return err;
	}
	return 0;
}

static void *load_share(void *arg)
{
	struct load_share *share = arg;

	share->err = bpf_object__load(share->bpf->obj);
	return NULL;
}

static int load_shares(struct load_share *own, struct load_share *other)
{
	pthread_t thread;
	bool alone = thread__start(&thread, "verifier", load_share, other);

	load_share(own);
	if (alone)
		load_share(other);
	else
		pthread_join(thread, NULL);
	return own->err ?: other->err;
}

int parallel_load__run(struct parallel_load *load)
{
	int err = provide_types(load);

	for (int i = 0; !err && i < NR_SHARES; i++)
		err = open_share(load, i);
	err = err ?: tracer_bpf__load(load->bpf);
	for (int i = 0; !err && i < NR_SHARES; i++)
		err = reuse_maps(load->bpf->obj, load->shares[i].bpf->obj);
	err = err ?: load_shares(&load->shares[0], &load->shares[1]);
	return err ? fail(err, "cannot load the BPF programs: %s", strerror(-err)) : 0;
}

int parallel_load__add(struct parallel_load *load, struct bpf_program **program)
{
	struct bpf_program *each;

	tracer_bpf__destroy(load->late);
	load->late = open_object(load);
	if (!load->late)
		return -errno;
	*program = bpf_object__find_program_by_name(load->late->obj, bpf_program__name(*program));
	bpf_object__for_each_program(each, load->late->obj)
		bpf_program__set_autoload(each, each == *program);
	return reuse_maps(load->bpf->obj, load->late->obj) ?: bpf_object__load(load->late->obj);
}

void parallel_load__free(struct parallel_load *load)
{
	if (!load)
		return;
	tracer_bpf__destroy(load->bpf);
	tracer_bpf__destroy(load->late);
	for (int i = 0; i < NR_SHARES; i++)
		tracer_bpf__destroy(load->shares[i].bpf);
	close_guard(&load->types_fd);
	free(load);
}
