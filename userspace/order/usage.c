// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "bits.h"
#include "lib/program.h"
#include "usage.h"

struct bt_piece *bt_usage_add(struct bt_usage *usage, u32 symbol, u64 address, u32 size)
{
	struct bt_piece *piece = bt_append(&usage->pieces, &usage->nr_pieces);

	piece->address = address;
	piece->size = size;
	piece->symbol = symbol;
	piece->bits = bt_need(calloc(bt_bits_words(usage->nr_intervals) ?: 1, sizeof(u64)));
	return piece;
}

void bt_usage_free(struct bt_usage *usage)
{
	for (size_t i = 0; i < usage->nr_pieces; i++)
		free(usage->pieces[i].bits);
	for (size_t i = 0; i < usage->nr_aliases; i++)
		free(usage->aliases[i].name);
	free(usage->pieces);
	free(usage->aliases);
}
