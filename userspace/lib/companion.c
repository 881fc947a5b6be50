// SPDX-License-Identifier: GPL-2.0
#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

#include "companion.h"
#include "program.h"

void bt_exec_companion(const char *const *argv)
{
	char *self = realpath("/proc/self/exe", NULL);

	if (self)
		execv(bt_format("%s/%s", dirname(self), argv[0]), (char *const *)argv);
	execvp(argv[0], (char *const *)argv);
	bt_die("cannot run %s, which 'make userspace' builds: %m", argv[0]);
}
