/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BRTALLY_SOURCE_BISECT_H
#define BRTALLY_SOURCE_BISECT_H

#include <stdlib.h>

/* As qsort(), which does not take the NULL of an empty array. */
#define bt_sort(array, nr, compare) ({				\
	__auto_type array_ = (array);				\
								\
	if (array_)						\
		qsort(array_, nr, sizeof(*array_), compare);	\
})

/* For how many @index below @nr the @condition holds, given that those come first. */
#define bt_count_while(index, nr, condition) ({			\
	size_t low_ = 0, high_ = (nr);				\
								\
	while (low_ < high_) {					\
		size_t middle_ = low_ + (high_ - low_) / 2;	\
		size_t index = middle_;				\
								\
		if (condition)					\
			low_ = middle_ + 1;			\
		else						\
			high_ = middle_;			\
	}							\
	low_;							\
})

#endif
