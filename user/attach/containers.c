// SPDX-License-Identifier: MIT
#include "attach/containers.h"

#include <dirent.h>
#include <fcntl.h>
#include <jansson.h>
#include <linux/openat2.h>
#include <sys/syscall.h>

#include "base/alloc.h"
#include "base/text.h"
#include "proc/proc.h"

#define ID_LENGTH	64
#define SHORT_ID_LENGTH 12
#define MAX_NAME_LENGTH 253 /* as in Kubernetes */

DEFINE_CLEANUP(json_t *, json_decref)
DEFINE_CLEANUP(DIR *, closedir)

/* A container's file is at `before`, its id, `after`. */
struct place {
	const char *before, *after;
};

static const struct place bundles[] = {
	{ "/run/containerd/io.containerd.runtime.v2.task/k8s.io/", "/config.json" },
	{ "/run/k3s/containerd/io.containerd.runtime.v2.task/k8s.io/", "/config.json" },
	{ "/run/containerd/io.containerd.runtime.v2.task/default/", "/config.json" },
	{ "/run/containers/storage/overlay-containers/", "/userdata/config.json" },
	{ "/run/crun/", "/config.json" },
};

static const struct place docker_config = { "/var/lib/docker/containers/", "/config.v2.json" };

/* These exist before the program starts; the status that crun writes does not. */
static const struct place runtime_states[] = { { "/run/crun/", "/config.json" },
					       { "/run/runc/", "/state.json" } };

static const char *const podman_lists[] = {
	"/var/lib/containers/storage/overlay-containers/containers.json",
	"/var/lib/containers/storage/overlay-containers/volatile-containers.json",
	"/run/containers/storage/overlay-containers/volatile-containers.json",
};

/* The first name that is found stands. */
static void offer(const char **field, const char *text, size_t len)
{
	struct strbuf valid = {};

	if (*field || !len)
		return;
	text__put_bytes(&valid, text, MIN(len, MAX_NAME_LENGTH));
	*field = strbuf__detach(&valid);
}

static void offer_json(const char **field, const json_t *string)
{
	offer(field, json_string_value(string), json_string_length(string));
}

/* Most of these files are missing, which must not replace the error that a caller is about to tell.
 */
static int open_below(int root, const char *path)
{
	struct open_how how = { O_RDONLY | O_NONBLOCK | O_CLOEXEC, .resolve = RESOLVE_IN_ROOT };

	return (int)syscall(SYS_openat2, root, path, &how, sizeof(how));
}

static int open_at(int root, struct place place, const char *id)
{
	cleanup(free) char *path = xasprintf("%s%s%s", place.before, id, place.after);

	return open_below(root, path);
}

/* Consumes the descriptor. Jansson takes NULL for any value, as one that has nothing. */
static json_t *load(int fd)
{
	cleanup(fclose) FILE *file = fd < 0 ? NULL : fdopen(fd, "r");

	return file ? json_loadf(file, JSON_DECODE_INT_AS_REAL, NULL) : NULL;
}

static void read_annotations(struct placement *found, const json_t *all)
{
	offer_json(&found->container, json_object_get(all, "io.kubernetes.cri.container-name"));
	offer_json(&found->container, json_object_get(all, "io.kubernetes.container.name"));
	offer_json(&found->container, json_object_get(all, "nerdctl/name"));
	offer_json(&found->pod, json_object_get(all, "io.kubernetes.cri.sandbox-name"));
	offer_json(&found->pod, json_object_get(all, "io.kubernetes.pod.name"));
	offer_json(&found->namespace, json_object_get(all, "io.kubernetes.cri.sandbox-namespace"));
	offer_json(&found->namespace, json_object_get(all, "io.kubernetes.pod.namespace"));
}

static void ask_bundles(struct placement *found, int root, const char *id)
{
	for (size_t i = 0; !found->container && i < ARRAY_SIZE(bundles); i++) {
		cleanup(json_decref) json_t *config = load(open_at(root, bundles[i], id));

		read_annotations(found, json_object_get(config, "annotations"));
	}
}

static void ask_docker(struct placement *found, int root, const char *id)
{
	cleanup(json_decref) json_t *config = load(open_at(root, docker_config, id));
	const char *name = json_string_value(json_object_get(config, "Name")) ?: "";

	read_annotations(found, json_object_get(json_object_get(config, "Config"), "Labels"));
	name += *name == '/';
	offer(&found->container, name, strlen(name));
}

static void ask_podman(struct placement *found, int root, const char *id)
{
	for (size_t i = 0; !found->container && i < ARRAY_SIZE(podman_lists); i++) {
		cleanup(json_decref) json_t *list = load(open_below(root, podman_lists[i]));

		for (size_t at = 0; at < json_array_size(list); at++) {
			const json_t *entry = json_array_get(list, at);

			if (!strcmp(json_string_value(json_object_get(entry, "id")) ?: "", id))
				offer_json(&found->container,
					   json_array_get(json_object_get(entry, "names"), 0));
		}
	}
}

/* Whatever the runtime, the kubelet links POD_NAMESPACE_CONTAINER-ID.log, soon after the start. */
static void ask_kubelet(struct placement *found, int root, const char *id)
{
	int fd = open_below(root, "/var/log/containers");
	cleanup(closedir) DIR *logs = fd < 0 ? NULL : fdopendir(fd);
	cleanup(free) char *ending = xasprintf("-%s.log", id);

	for (const struct dirent *log; logs && (log = readdir(logs));) {
		const char *pod = log->d_name;
		const char *namespace = strchr(pod, '_'), *container = strrchr(pod, '_');

		if (!text__ends_with(pod, ending) || namespace == container)
			continue;
		offer(&found->pod, pod, namespace - pod);
		offer(&found->namespace, namespace + 1, container - namespace - 1);
		offer(&found->container, container + 1, strlen(container + 1) - strlen(ending));
	}
}

static void name_by_id(struct placement *found, int root, const char *id)
{
	static void (*const ways[])(struct placement *, int,
				    const char *) = { ask_bundles, ask_docker, ask_podman,
						      ask_kubelet };

	for (size_t i = 0; !found->container && i < ARRAY_SIZE(ways); i++)
		ways[i](found, root, id);
	offer(&found->container, id, SHORT_ID_LENGTH);
}

/* Takes "ID", "docker-ID.scope", "libpod-payload-ID" or "x.slice:cri-containerd:ID". */
static char *find_id(const char *group)
{
	size_t end = strlen(group) - (text__ends_with(group, ".scope") ? strlen(".scope") : 0);
	const char *id = group + end - MIN(end, ID_LENGTH);

	if (strspn(id, "0123456789abcdef") != ID_LENGTH || (id > group && !strchr("-:", id[-1])))
		return NULL;
	return xstrndup(id, ID_LENGTH);
}

/* Some containers have their names in that of their cgroup. */
static char *find_name(const char *group, int root)
{
	static const struct place named[] = { { "crun-", ".scope" },
					      { "runc-", ".scope" },
					      { "lxc.payload.", "" },
					      { "systemd-nspawn@", ".service" } };

	for (const struct place *form = named; form < named + ARRAY_SIZE(named); form++)
		if (text__starts_with(group, form->before) &&
		    text__ends_with(group + strlen(form->before), form->after))
			return xstrndup(group + strlen(form->before),
					strlen(group) - strlen(form->before) - strlen(form->after));
	if (*group == '.' || text__ends_with(group, ".slice"))
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(runtime_states); i++) {
		cleanup(close) int fd = open_at(root, runtime_states[i], group);

		if (fd >= 0)
			return xstrdup(group);
	}
	return NULL;
}

static void read_group(struct placement *found, int root, const char *group)
{
	cleanup(free) char *id = find_id(group);
	cleanup(free) char *name = id ? NULL : find_name(group, root);

	if (id && !found->container) {
		name_by_id(found, root, id);
	} else if (name && !found->container) {
		ask_bundles(found, root, name);
		offer(&found->container, name, strlen(name));
	} else if (!id && !name &&
		   (text__ends_with(group, ".service") || text__ends_with(group, ".scope"))) {
		offer(&found->unit, group, strlen(group));
	}
}

/* The innermost container and the innermost unit count. */
static void read_path(struct placement *found, int root, char *path)
{
	for (char *slash; (slash = strrchr(path, '/')); *slash = '\0')
		if (slash[1])
			read_group(found, root, slash + 1);
}

struct placement containers__place_cgroup(const char *cgroups, int root)
{
	/* Where there are cgroups of version 1, a runtime may use only those. */
	static const char *const hierarchies[] = { "\n0::", ":name=systemd:", ":pids:" };
	cleanup(free) char *lines = xasprintf("\n%s", cgroups);
	struct placement found = {};

	for (size_t i = 0; !found.container && i < ARRAY_SIZE(hierarchies); i++) {
		const char *line = strstr(lines, hierarchies[i]);
		cleanup(free) char *path =
			line ? xstrndup(line, 1 + strcspn(line + 1, "\n")) : NULL;

		if (path)
			read_path(&found, root, path);
	}
	return found;
}

/* In a container that shares the host's pids, the first process leads to the host's files. */
struct placement containers__place(u32 pid)
{
	scoped(strbuf__free) struct strbuf cgroups = {};
	cleanup(close) int host = open("/proc/1/root", O_PATH | O_CLOEXEC);

	if (host < 0)
		host = open("/", O_PATH | O_CLOEXEC);
	proc__read(proc__live_thread(pid), "cgroup", &cgroups);
	return containers__place_cgroup(strbuf__str(&cgroups), host);
}
