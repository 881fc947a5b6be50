/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The code of traced processes, as the undecoded trace saw it.
 *
 * A space is a copy of a process's executable mappings, with a number that notes
 * in the trace refer to. An unmapped file stays in it until other code takes its
 * place or the process ends, and the decoders catch up before either.
 */
#ifndef BRTALLY_USER_SPACE_H
#define BRTALLY_USER_SPACE_H

#include <linux/mm_types.h>

#include "decode/record.h"

/* The number of @mm's space; 0 if it has none, or is NULL. Safe in any context. */
u16 bt_space_number(const struct mm_struct *mm);

/* The decoders' read_user_code callback. Not for NMI context. */
size_t bt_space_read(void *ctx, u16 number, u64 ip, u8 *buf, size_t size);

/*
 * Replaces the space of a decoder's record with the names of its ends. Returns false,
 * and counts a loss, if its code may have been rewritten. Needs interrupts off.
 */
bool bt_space_name_record(struct bt_record *record);

/*
 * These need interrupts on, and do not sleep. For want of memory a space can lack
 * code, which is then unreadable.
 */

/* Gives @mm a space with all its code. Needs its mmap lock, and it must have users. */
void bt_space_create(struct mm_struct *mm);

/* If its mm has a space: @size bytes from @start will hold what @vma has from @from on. */
void bt_space_map(struct vm_area_struct *vma, u64 from, u64 start, u64 size);

/* If its mm has a space: @vma is about to be written. */
void bt_space_will_write(const struct vm_area_struct *vma);

/* No task runs in @mm any more. */
void bt_space_destroy(const struct mm_struct *mm);

/* Sleeps. No CPU may be active, and none of the calls above under way or to come. */
void bt_spaces_destroy(void);

#endif
