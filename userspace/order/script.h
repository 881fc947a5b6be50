/* SPDX-License-Identifier: GPL-2.0 */
/* A plan's order as linkers read it, on standard output. No name can become syntax. */
#ifndef BRTALLY_ORDER_SCRIPT_H
#define BRTALLY_ORDER_SCRIPT_H

#include "plan.h"

/* For lld's --symbol-ordering-file. Standard error counts the names that it cannot hold. */
void bt_script_symbols(const struct bt_plan *plan);

/* Input section descriptions, to INCLUDE in an output section of a GNU ld script. */
void bt_script_sections(const struct bt_plan *plan);

/* Those, in a script for -T that adds to ld's default one. */
void bt_script_ld(const struct bt_plan *plan);

#endif
