/* SPDX-License-Identifier: GPL-2.0 */
/* Bit strings of one length, @words words each: bit n is for interval n. */
#ifndef BRTALLY_ORDER_BITS_H
#define BRTALLY_ORDER_BITS_H

#include <linux/bitops.h>
#include <linux/types.h>

static inline size_t bt_bits_words(size_t nr_bits)
{
	return (nr_bits + 63) / 64;
}

static inline void bt_bits_set(u64 *bits, size_t n)
{
	bits[n / 64] |= BIT_ULL(n % 64);
}

/* Moves *@n on to the first set bit from there. Returns false if there is none. */
static inline bool bt_bits_seek(const u64 *bits, size_t words, size_t *n)
{
	for (; *n / 64 < words; *n = (*n | 63) + 1) {
		if (bits[*n / 64] >> *n % 64) {
			*n += __ffs64(bits[*n / 64] >> *n % 64);
			return true;
		}
	}
	return false;
}

static inline void bt_bits_or(u64 *bits, const u64 *more, size_t words)
{
	for (size_t i = 0; i < words; i++)
		bits[i] |= more[i];
}

/* How many bits are set in both. */
#ifdef __x86_64__
__attribute__((__target__("popcnt")))
#endif
static inline u64 bt_bits_shared(const u64 *a, const u64 *b, size_t words)
{
	u64 shared = 0;

	for (size_t i = 0; i < words; i++)
		shared += hweight64(a[i] & b[i]);
	return shared;
}

static inline u64 bt_bits_count(const u64 *bits, size_t words)
{
	return bt_bits_shared(bits, bits, words);
}

#endif
