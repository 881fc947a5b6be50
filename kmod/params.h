/* SPDX-License-Identifier: GPL-2.0 */
/* Module parameters that stand for the files of the same names. */
#ifndef BRTALLY_PARAMS_H
#define BRTALLY_PARAMS_H

/* Writes those that were given, once the files exist. A failure is explained in the kernel log. */
int bt_params_apply(void);

#endif
