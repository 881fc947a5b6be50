// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <paths.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "child.h"
#include "lib/program.h"

static __noreturn void cannot_run(const char *name, int error)
{
	bt_warn("cannot run %s: %s", name, strerror(error));
	exit(error == ENOENT ? BT_EXIT_NOT_FOUND : BT_EXIT_CANNOT_RUN);
}

/* The search is done here, to keep it out of the trace. */
static char *find_program(const char *name)
{
	const char *folders = getenv("PATH") ?: _PATH_STDPATH;

	if (strchr(name, '/'))
		return bt_format("%s", name);
	for (;;) {
		int length = strcspn(folders, ":");
		char *path = bt_format("%.*s/%s", length ?: 1, length ? folders : ".", name);
		struct stat status;

		if (!stat(path, &status) && S_ISREG(status.st_mode) && !access(path, X_OK))
			return path;
		free(path);
		if (!folders[length])
			cannot_run(name, ENOENT);
		folders += length + 1;
	}
}

/* The socket closes when the exec succeeds; else it gets the errno. */
static __noreturn void run(int socket, const char *path, char **argv)
{
	int error;
	char go;

	if (read(socket, &go, 1) == 1) {
		execvp(path, argv);
		error = errno;
		send(socket, &error, sizeof(error), MSG_NOSIGNAL);
	}
	_exit(BT_EXIT_CANNOT_RUN);
}

/* A signal before the exec must not run our handlers in the child. */
static void drop_handlers(void)
{
	struct sigaction action;

	for (int number = 1; number < NSIG; number++)
		if (!sigaction(number, NULL, &action) && action.sa_handler != SIG_IGN)
			signal(number, SIG_DFL);
}

static void redirect(int output)
{
	dup2(open(_PATH_DEVNULL, O_RDONLY | O_CLOEXEC), STDIN_FILENO);
	dup2(output, STDOUT_FILENO);
	dup2(output, STDERR_FILENO);
}

void bt_child_fork(struct bt_child *child, char **argv, const sigset_t *mask, int output)
{
	char *path = find_program(argv[0]);
	int sockets[2];

	child->program = realpath(path, NULL);
	if (!child->program)
		cannot_run(argv[0], errno);
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets))
		bt_die("cannot make a socket pair: %m");
	child->pid = fork();
	if (child->pid < 0)
		bt_die("cannot fork: %m");
	if (!child->pid) {
		close(sockets[0]);
		if (output)
			redirect(output);
		drop_handlers();
		sigprocmask(SIG_SETMASK, mask, NULL);
		run(sockets[1], path, argv);
	}
	if (output)
		setpgid(child->pid, child->pid);
	close(sockets[1]);
	child->socket = sockets[0];
	free(path);
}

void bt_child_start(struct bt_child *child)
{
	send(child->socket, "", 1, MSG_NOSIGNAL);
}

void bt_child_check(struct bt_child *child)
{
	int error;

	if (recv(child->socket, &error, sizeof(error), MSG_DONTWAIT) == sizeof(error))
		cannot_run(child->program, error);
	close(child->socket);
}

bool bt_child_has_ended(struct bt_child *child, int *status)
{
	int how;

	if (waitpid(child->pid, &how, WNOHANG) <= 0)
		return false;
	*status = WIFEXITED(how) ? WEXITSTATUS(how) : BT_EXIT_SIGNAL + WTERMSIG(how);
	return true;
}
