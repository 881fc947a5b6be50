/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BRTALLY_LINUX_STRING_H
#define BRTALLY_LINUX_STRING_H

#include <linux/types.h>
#include <string.h>

static inline size_t str_has_prefix(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) ? 0 : strlen(prefix);
}

/* The first of @size bytes that is not @value, or NULL. */
static inline void *memchr_inv(const void *bytes, int value, size_t size)
{
	for (const u8 *at = bytes; size--; at++)
		if (*at != (u8)value)
			return (void *)at;
	return NULL;
}

#endif
