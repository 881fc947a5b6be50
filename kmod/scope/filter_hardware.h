/* SPDX-License-Identifier: GPL-2.0 */
/* The CPU's IP filter, as a way to make less trace of a set of addresses. */
#ifndef BRTALLY_SCOPE_FILTER_HARDWARE_H
#define BRTALLY_SCOPE_FILTER_HARDWARE_H

#include "filter_set.h"
#include "scope.h"

/*
 * Gives the ranges that @plan has left to @set, and to all modules if @with_modules;
 * unless it could change what is counted there.
 */
void bt_filter_plan_ranges(struct bt_plan *plan, const struct bt_set *set, bool with_modules);

/* Whether @edge leaves the ranges of bt_plan for a thunk, which the decoder then never reads. */
bool bt_filter_leaves_for_thunk(const struct bt_record *edge);

#endif
