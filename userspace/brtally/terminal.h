/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BRTALLY_TERMINAL_H
#define BRTALLY_TERMINAL_H

#include <linux/types.h>

enum bt_when { BT_ON_TERMINAL, BT_ALWAYS, BT_NEVER };

/*
 * From here on, colours the comments in standard output, and pages it if it is a terminal.
 * The pager starts with the first line, and the program does not end before it.
 */
void bt_terminal_begin(enum bt_when colour, bool may_page);

#endif
