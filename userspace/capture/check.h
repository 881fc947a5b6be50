/* SPDX-License-Identifier: GPL-2.0 */
/* What can be checked of one record of the ring or of a snapshot, on its own. */
#ifndef BRTALLY_CAPTURE_CHECK_H
#define BRTALLY_CAPTURE_CHECK_H

#include "lib/ring.h"

/*
 * Whether its structure, entries, bytes and strings all lie within its size, which must be
 * at least that of the header. One of an unknown type is sound.
 */
bool bt_record_is_sound(const struct brtally_record *record);

#endif
