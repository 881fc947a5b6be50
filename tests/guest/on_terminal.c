// SPDX-License-Identifier: GPL-2.0
/* on_terminal ROWS COMMAND...: runs COMMAND on a terminal, and prints what it wrote there. */
#include <pty.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	struct winsize size = { .ws_row = argc > 2 ? atoi(argv[1]) : 0, .ws_col = 80 };
	int terminal;
	pid_t child;
	char byte;

	if (!size.ws_row)
		return 2;
	child = forkpty(&terminal, NULL, NULL, &size);
	if (child < 0) {
		perror("forkpty");
		return 1;
	}
	if (!child)
		return execvp(argv[2], argv + 2);
	while (read(terminal, &byte, 1) == 1)
		putchar(byte);
	return 0;
}
