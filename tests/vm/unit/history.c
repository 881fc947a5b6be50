// SPDX-License-Identifier: GPL-2.0
/* The last edges that each CPU counted, in order. */
#include "unit.h"
#include <emmintrin.h>

/* A pair of addresses that no branch has. */
#define MARK	UINT64_MAX

/* Some CPU has reached the address in the switch history_until. */
static bool ending;

static void append(struct bt_history *history, u64 from, u64 to)
{
	/* Ordinary stores would sweep the host's caches. */
	if (likely(!history->ended))
		_mm_stream_si128((__m128i *)&history->ring[history->total++ % BT_HISTORY],
				 _mm_set_epi64x(to, from));
}

void bt_history_add(struct bt_cpu *cpu, u64 from, u64 to)
{
	append(&cpu->history, from, to);
	if (unlikely(to == bt_switches.history_until) && to)
		qatomic_set(&ending, true);
}

void bt_history_disable(struct bt_cpu *cpu)
{
	append(&cpu->history, MARK, MARK);
	cpu->history.ended = qatomic_read(&ending);
}

void bt_history_enable(struct bt_cpu *cpu)
{
	cpu->history.ended = qatomic_read(&ending);
}

void bt_history_clear(struct bt_cpu *cpu)
{
	struct bt_step *ring = cpu->history.ring ?: g_new(struct bt_step, BT_HISTORY);

	cpu->history = (struct bt_history){ ring };
	ending = false;
}

void bt_history_print(GString *out, const struct bt_cpu *cpu, u64 lines)
{
	const struct bt_history *history = &cpu->history;

	lines = MIN(lines, MIN(history->total, BT_HISTORY));
	for (u64 i = history->total - lines; i < history->total; i++) {
		const struct bt_step *step = &history->ring[i % BT_HISTORY];

		if (step->from == MARK)
			g_string_append(out, "# off\n");
		else
			g_string_append_printf(out, "%" PRIx64 " %" PRIx64 "\n", step->from,
					       step->to);
	}
}
