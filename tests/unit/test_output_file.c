// SPDX-License-Identifier: MIT
#include <sys/stat.h>

#include "proc/output.h"
#include "scratch.h"

static void put(const char *path, const char *text)
{
	cleanup(close) int fd = output__open(path);

	assert_int_equal(write(fd, text, strlen(text)), strlen(text));
}

static struct stat stat_of(const char *path)
{
	struct stat file;

	assert_int_equal(stat(path, &file), 0);
	return file;
}

static void private_file_is_emptied_and_closed_to_others(void **state)
{
	scratch__write("old", "a longer text", 0644);
	put("old", "new");
	scratch__assert_holds(open("old", O_RDONLY), "new");
	assert_int_equal(stat_of("old").st_mode & 0777, 0600);
	put(".//new", "");
	assert_int_equal(stat_of("new").st_mode & 0777, 0600);
}

static void a_spared_file_changes_only_when_it_is_replaced(void **state)
{
	cleanup(close) int earlier = -1;
	cleanup(close) int fd = -1;

	scratch__write("old", "a longer text", 0644);
	fd = output__open_sparing("old", &earlier);
	assert_int_equal(write(fd, "1", 1), 1);
	scratch__assert_holds(open("old", O_RDONLY), "a longer text");
	assert_int_equal(stat_of("old").st_mode & 0777, 0644);

	assert_int_equal(output__replace("old", fd, earlier), 0);
	assert_int_equal(write(fd, "2", 1), 1);
	scratch__assert_holds(open("old", O_RDONLY), "12");
	assert_int_equal(stat_of("old").st_mode & 0777, 0600);
}

static void own_links_are_followed(void **state)
{
	assert_int_equal(symlink(*state, "here") ?: symlink("here/file", "link"), 0);
	put("here/link", "text");
	scratch__assert_holds(open("file", O_RDONLY), "text");
	assert_int_equal(symlink("loop", "loop"), 0);
	assert_int_equal(output__open("loop"), -ELOOP);
	assert_int_equal(output__open("here/"), -EISDIR);
	assert_int_equal(output__open("missing/file"), -ENOENT);
}

static void what_another_user_placed_is_refused(void **state)
{
	scratch__need_root();
	scratch__write("precious", "kept", 0644);
	assert_int_equal(symlink("precious", "link") ?: lchown("link", NOBODY, NOBODY), 0);
	assert_int_equal(symlink(".", "folder") ?: lchown("folder", NOBODY, NOBODY), 0);
	assert_int_equal(output__open("link"), -EACCES);
	assert_int_equal(output__open("folder/precious"), -EACCES);
	assert_int_equal(chmod(".", 01777) ?: chown("precious", NOBODY, NOBODY), 0);
	assert_int_equal(output__open("precious"), -EACCES);
	scratch__assert_holds(open("precious", O_RDONLY), "kept");
}

static void only_new_files_go_to_the_user_of_sudo(void **state)
{
	scratch__need_root();
	scratch__write("old", "", 0644);
	setenv("SUDO_UID", "1234", 1);
	setenv("SUDO_GID", "5678", 1);
	put("old", "");
	put("new", "");
	unsetenv("SUDO_UID");
	assert_int_equal(stat_of("old").st_uid, 0);
	assert_int_equal(stat_of("new").st_uid, 1234);
	assert_int_equal(stat_of("new").st_gid, 5678);
}

static void a_link_of_the_user_of_sudo_has_only_their_rights(void **state)
{
	int to_old, to_new, to_own;

	scratch__need_root();
	scratch__write("precious", "kept", 0644);
	scratch__write("own", "", 0644);
	assert_int_equal(chmod(".", 0755) ?: chown("own", 1234, 5678), 0);
	assert_int_equal(symlink("precious", "a") ?: lchown("a", 1234, 5678), 0);
	assert_int_equal(symlink("missing", "b") ?: lchown("b", 1234, 5678), 0);
	assert_int_equal(symlink("own", "c") ?: lchown("c", 1234, 5678), 0);
	setenv("SUDO_UID", "1234", 1);
	setenv("SUDO_GID", "5678", 1);
	to_old = output__open("a");
	to_new = output__open("b");
	to_own = output__open("c");
	unsetenv("SUDO_UID");
	assert_int_equal(to_old, -EACCES);
	assert_int_equal(to_new, -EACCES);
	assert_int_equal(close(to_own), 0);
	put("as-root-again", "");
}

static void fifos_and_descriptors_stay_as_they_are(void **state)
{
	cleanup(close) int log = open("log", O_WRONLY | O_CREAT, 0644);
	cleanup(free) char *name = xasprintf("/dev/fd/%d", log);
	int reader;

	assert_int_equal(write(log, "1", 1), 1);
	put(name, "2");
	assert_int_equal(write(log, "3", 1), 1);
	scratch__assert_holds(open("log", O_RDONLY), "123");

	assert_int_equal(mkfifo("fifo", 0640), 0);
	reader = open("fifo", O_RDONLY | O_NONBLOCK);
	put("fifo", "through");
	scratch__assert_holds(reader, "through");
	assert_int_equal(stat_of("fifo").st_mode & 0777, 0640);
	put("/dev/null", "gone");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		scratch__test(private_file_is_emptied_and_closed_to_others),
		scratch__test(a_spared_file_changes_only_when_it_is_replaced),
		scratch__test(own_links_are_followed),
		scratch__test(what_another_user_placed_is_refused),
		scratch__test(only_new_files_go_to_the_user_of_sudo),
		scratch__test(a_link_of_the_user_of_sudo_has_only_their_rights),
		scratch__test(fifos_and_descriptors_stay_as_they_are),
	};

	umask(022);
	unsetenv("SUDO_UID");
	return cmocka_run_group_tests(tests, NULL, NULL);
}
