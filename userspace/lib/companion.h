/* SPDX-License-Identifier: GPL-2.0 */
/* Our other programs, each of which has a library that the command does without. */
#ifndef BRTALLY_LIB_COMPANION_H
#define BRTALLY_LIB_COMPANION_H

#include <linux/types.h>

/* Becomes the program @argv[0], from beside this one or else from PATH; or dies. */
__noreturn void bt_exec_companion(const char *const *argv);

#endif
