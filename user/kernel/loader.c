// SPDX-License-Identifier: MIT
#include "kernel/loader.h"

#include <fcntl.h>
#include <sys/mman.h>

#include "base/alloc.h"
#include "base/threading.h"
#include "kernel/kernel_types.h"

#include "config.h"
#include "counter.h"
#include "state.h"

/* After the types that it refers to. */
#include <tracer.skel.h>

#define NR_SHARES 2

struct loader_share {
	struct tracer_bpf *bpf;
	int err;
};

struct loader {
	int types_fd; /* what CO-RE relocates against */
	struct tracer_bpf *bpf;
	struct loader_share shares[NR_SHARES];
};

static struct tracer_bpf *open_object(const struct loader *loader)
{
	cleanup(free) char *types = xasprintf("/proc/self/fd/%d", loader->types_fd);
	LIBBPF_OPTS(bpf_object_open_opts, opts, .btf_custom_path = types);

	return tracer_bpf__open_opts(&opts);
}

int loader__open(struct loader **loader, struct tracer_bpf **bpf)
{
	struct loader *new = *loader = xnew(struct loader);

	new->types_fd = memfd_create("kernel types", MFD_CLOEXEC);
	*bpf = new->bpf = new->types_fd < 0 ? NULL : open_object(new);
	return *bpf ? 0 : fail_errno("cannot open the BPF object");
}

/* A limit on the size of files holds for a memfd too. All of the types serve as well, slowly. */
static int provide_types(const struct loader *loader)
{
	cleanup(close) int all = -1;

	if (!kernel_types__write(bpf_object__btf(loader->bpf->obj), loader->types_fd))
		return 0;
	all = open(KERNEL_BTF_PATH, O_RDONLY | O_CLOEXEC);
	return all < 0 || dup3(all, loader->types_fd, O_CLOEXEC) < 0 ? -errno : 0;
}

/* The tracepoints take about as long as the rest. */
static int share_of(const struct bpf_program *program)
{
	enum bpf_prog_type type = bpf_program__type(program);

	return type == BPF_PROG_TYPE_RAW_TRACEPOINT || type == BPF_PROG_TYPE_TRACING;
}

static int open_share(struct loader *loader, int share)
{
	const struct bpf_object_skeleton *skeleton = loader->bpf->skeleton;
	struct tracer_bpf *copy = loader->shares[share].bpf = open_object(loader);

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
	struct loader_share *share = arg;

	share->err = bpf_object__load(share->bpf->obj);
	return NULL;
}

static int load_shares(struct loader_share *own, struct loader_share *other)
{
	pthread_t thread;
	bool alone = thread__start(&thread, "loader", load_share, other);

	load_share(own);
	if (alone)
		load_share(other);
	else
		pthread_join(thread, NULL);
	return own->err ?: other->err;
}

int loader__load(struct loader *loader)
{
	int err = provide_types(loader);

	for (int i = 0; !err && i < NR_SHARES; i++)
		err = open_share(loader, i);
	err = err ?: tracer_bpf__load(loader->bpf);
	for (int i = 0; !err && i < NR_SHARES; i++)
		err = reuse_maps(loader->bpf->obj, loader->shares[i].bpf->obj);
	err = err ?: load_shares(&loader->shares[0], &loader->shares[1]);
	return err ? fail(err, "cannot load the BPF programs: %s", strerror(-err)) : 0;
}

void loader__free(struct loader *loader)
{
	if (!loader)
		return;
	tracer_bpf__destroy(loader->bpf);
	for (int i = 0; i < NR_SHARES; i++)
		tracer_bpf__destroy(loader->shares[i].bpf);
	close_guard(&loader->types_fd);
	free(loader);
}
