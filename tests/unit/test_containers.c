// SPDX-License-Identifier: MIT
#include <sys/stat.h>

#include "attach/containers.h"
#include "base/error.h"
#include "scratch.h"

#define ID  "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
#define POD "/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod12_34.slice"

static void put_file(const char *path, const char *text)
{
	for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
		cleanup(free) char *directory = xstrndup(path, slash - path);

		mkdir(directory, 0755);
	}
	scratch__write(path, text, 0644);
}

/* As "container pod namespace unit". */
static void expect(const char *cgroups, const char *expected)
{
	cleanup(close) int root = open(".", O_PATH);
	scoped(placement__free) struct placement in = containers__place_cgroup(cgroups, root);
	cleanup(free) char *found = xasprintf("%s %s %s %s", in.container ?: "-", in.pod ?: "-",
					      in.namespace ?: "-", in.unit ?: "-");

	assert_string_equal(found, expected);
}

static void cgroups_alone(void **state)
{
	expect("", "- - - -");
	expect("0::/\n", "- - - -");
	expect("0::/system.slice/api.service/workers\n", "- - - api.service");
	expect("0::/../../system.slice/api.service\n", "- - - api.service");
	expect("0::/user.slice/user@1000.service/app.slice/job.service\n", "- - - job.service");
	expect("0::/system.slice/docker-" ID ".scope\n", "0123456789ab - - -");
	expect("8:pids:/docker/" ID "\n1:name=systemd:/\n0::/\n", "0123456789ab - - -");
	expect("0::/system.slice/web.service/libpod-payload-" ID "\n",
	       "0123456789ab - - web.service");
	expect("0::/lxc.payload.web/system.slice/api.service\n", "web - - api.service");
	expect("0::/machine.slice/systemd-nspawn@web.service/payload\n", "web - - -");
	expect("0::/system.slice/crun-web.scope/container\n", "web - - -");
	expect("0::/a\xff.service\n", "- - - a\\xff.service");
}

static void docker(void **state)
{
	const char *path = "var/lib/docker/containers/" ID "/config.v2.json";

	put_file(path, "{\"Name\": \"/web\", \"Size\": 18446744073709551615}");
	expect("0::/system.slice/docker-" ID ".scope\n", "web - - -");
	put_file(path, "{\"Name\": \"/we");
	expect("0::/system.slice/docker-" ID ".scope\n", "0123456789ab - - -");
}

static void containerd(void **state)
{
	put_file("run/containerd/io.containerd.runtime.v2.task/k8s.io/" ID "/config.json",
		 "{\"annotations\": {\"io.kubernetes.cri.container-name\": \"api\","
		 "\"io.kubernetes.cri.sandbox-name\": \"web-5d8f\","
		 "\"io.kubernetes.cri.sandbox-namespace\": \"shop\"}}");
	expect("0::" POD "/cri-containerd-" ID ".scope\n", "api web-5d8f shop -");
	expect("0::/kubepods/besteffort/pod12-34/" ID "\n", "api web-5d8f shop -");
}

static void cri_o(void **state)
{
	put_file(
		"run/containers/storage/overlay-containers/" ID "/userdata/config.json",
		"{\"annotations\": {\"io.kubernetes.container.name\": \"api\","
		"\"io.kubernetes.pod.name\": \"web\", \"io.kubernetes.pod.namespace\": \"shop\"}}");
	expect("0::" POD "/crio-" ID ".scope/container\n", "api web shop -");
}

static void any_runtime_of_a_kubelet(void **state)
{
	put_file("var/log/containers/other_shop_api-0.log", "");
	put_file("var/log/containers/web-5d8f_shop_my-api-" ID ".log", "");
	expect("0::" POD "/cri-containerd-" ID ".scope\n", "my-api web-5d8f shop -");
}

static void podman(void **state)
{
	put_file("var/lib/containers/storage/overlay-containers/containers.json",
		 "[{\"id\": \"1\", \"names\": [\"db\"]}, 5, {\"id\": \"" ID
		 "\", \"names\": [\"web\"]}]");
	expect("0::/machine.slice/libpod-" ID ".scope/container\n", "web - - -");
}

static void bare_runtime(void **state)
{
	put_file("run/crun/web/config.json", "{}");
	expect("0::/web\n", "web - - -");
	error__set("the caller's");
	expect("0::/other\n", "- - - -");
	assert_string_equal(error__message(), "the caller's");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		scratch__test(cgroups_alone), scratch__test(docker),
		scratch__test(containerd),    scratch__test(cri_o),
		scratch__test(podman),	      scratch__test(any_runtime_of_a_kubelet),
		scratch__test(bare_runtime),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
