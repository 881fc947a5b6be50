/* SPDX-License-Identifier: GPL-2.0 */
/* For programs that must tidy up before a signal ends them. */
#ifndef BRTALLY_LIB_SIGNALS_H
#define BRTALLY_LIB_SIGNALS_H

#include <linux/types.h>

/* Whether that signal can be caught, and would end the program unless it is. */
bool bt_signal_is_fatal(int number);

#endif
