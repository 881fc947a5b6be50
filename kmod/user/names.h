/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The names of counted user code, kept so that they outlive its process. A record
 * of such code has their numbers in its space, so that processes share a record
 * exactly if they have the same file at the same address.
 */
#ifndef BRTALLY_USER_NAMES_H
#define BRTALLY_USER_NAMES_H

#include "view/profile.h"

struct bt_user_name {
	const char *path;
	u32 identity;		/* tells apart the files that have had that path */
	/* The latest answer of bt_user_name_number(); zero them. */
	u16 number;
	u64 epoch;
};

/* These three need bt_session_mutex. Only the first sleeps; it returns 0 or -ENOMEM. */
int bt_user_names_init(void);
void bt_user_names_exit(void);
void bt_user_names_clear(void);

/*
 * The number of @name with its first byte at @base. If the table is full it is 0,
 * and a BT_LOSS_FULL_TABLE is counted. Needs interrupts off, and @name to itself.
 */
u16 bt_user_name_number(struct bt_user_name *name, u64 base);

static inline u32 bt_user_space_of(u16 from, u16 to)
{
	return (u32)to << 16 | from;
}

/*
 * Adds the names to a snapshot that has @strings_size bytes of strings, and points
 * its records at them. Needs bt_session_mutex. Returns 0 or -ENOMEM.
 */
int bt_user_names_add_to(struct bt_profile *profile, size_t strings_size);

#endif
