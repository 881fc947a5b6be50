/* SPDX-License-Identifier: GPL-2.0 */
/* The `working_set` view by function, for user code, which the kernel shows only by file. */
#ifndef BRTALLY_ORDER_USER_VIEW_H
#define BRTALLY_ORDER_USER_VIEW_H

#include "capture/capture.h"

/* Prints what follows the kernel's own text, in its columns, if user code ran in intervals. */
void bt_user_working_set_show(struct seq_file *m, const struct bt_capture *capture);

#endif
