// SPDX-License-Identifier: MIT
#include "kernel/syscall_table.h"

#include "arch/arch.h"

static const struct {
	struct syscall_traits traits;
	const char *names; /* each between spaces */
} classes[] = {
	{ { SYSCALL_FILE, 0 },
	  " read write pread64 pwrite64 readv writev preadv pwritev preadv2 pwritev2 lseek fstat"
	  " fstatfs fsync fdatasync syncfs sync_file_range ftruncate fallocate fadvise64 readahead"
	  " fchmod fchown fchdir getdents getdents64 ioctl dup dup2 dup3 sendfile splice tee"
	  " copy_file_range sendto recvfrom sendmsg recvmsg sendmmsg recvmmsg shutdown listen"
	  " getsockname getpeername getsockopt setsockopt fgetxattr fsetxattr flistxattr"
	  " fremovexattr " },
	{ { SYSCALL_FILE, 2 }, " epoll_ctl " },
	{ { SYSCALL_CLOSE, 0 }, " close " },
	{ { SYSCALL_PATH, 0 },
	  " open creat stat lstat statfs access readlink unlink rename link mkdir rmdir mknod chdir"
	  " chroot chmod chown lchown truncate utime utimes execve getxattr lgetxattr setxattr"
	  " lsetxattr listxattr llistxattr removexattr lremovexattr " },
	{ { SYSCALL_PATH, 1 },
	  " openat openat2 newfstatat statx faccessat faccessat2 readlinkat unlinkat renameat"
	  " renameat2 linkat symlink mkdirat mknodat fchmodat fchownat utimensat execveat"
	  " inotify_add_watch " },
	{ { SYSCALL_PATH, 2 }, " symlinkat " },
	{ { SYSCALL_ACCEPT, 0 }, " accept accept4 " },
	{ { SYSCALL_CONNECT, 1 }, " connect bind " },
	{ { SYSCALL_POLL, 0 }, " select pselect6 " },
	{ { SYSCALL_POLL, 1 }, " poll ppoll " },
	{ { SYSCALL_EPOLL, 0 }, " epoll_wait epoll_pwait epoll_pwait2 " },
	{ { SYSCALL_EPOLL_CREATE, 0 }, " epoll_create epoll_create1 " },
	{ { SYSCALL_SLEEP, 0 }, " nanosleep clock_nanosleep pause rt_sigsuspend rt_sigtimedwait " },
	{ { SYSCALL_SYNC, 0 }, " sync msync io_getevents io_pgetevents " },
	{ { SYSCALL_FUTEX, 0 }, " futex " },
	{ { SYSCALL_LOCK, 0 }, " futex_waitv semop semtimedop " },
	{ { SYSCALL_FILE_LOCK, 0 }, " flock fcntl " },
	{ { SYSCALL_CHILD, 0 }, " wait4 waitid vfork clone clone3 " },
	{ { SYSCALL_MMAP, 4 }, " mmap " },
	{ { SYSCALL_RESTART, 0 }, " restart_syscall " },
};

void syscall_table__describe(struct syscall_traits *traits)
{
	for (size_t number = 0; number < NR_SYSCALLS; number++) {
		char word[64];

		snprintf(word, sizeof(word), " %s ", arch__syscall_name(number) ?: "?");
		for (size_t i = 0; i < ARRAY_SIZE(classes); i++)
			if (strstr(classes[i].names, word))
				traits[number] = classes[i].traits;
	}
}
