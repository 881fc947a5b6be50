/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BRTALLY_SOURCE_SPLIT_H
#define BRTALLY_SOURCE_SPLIT_H

#include "lines.h"

/*
 * Makes a copy of the capture's profile in which each run lies in one symbol, and the
 * functions of user code have symbols. Such a symbol starts at its offset in the file, and
 * has the file's path for a module. The caller frees the four arrays.
 */
void bt_profile_split(struct bt_profile *profile, struct bt_lines *lines);

#endif
