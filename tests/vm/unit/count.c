// SPDX-License-Identifier: GPL-2.0
/* The unit's own count of the edges that ran, and its statistics. */
#include "unit.h"

#define FIRST_BITS	12

static const char *const stat_names[] = {
	[BT_STAT_PMIS] = "pmis",
	[BT_STAT_PMIS_MASKED] = "pmis_masked",
	[BT_STAT_PMIS_LOST] = "pmis_lost",
	[BT_STAT_COUNTER_PMIS] = "counter_pmis",
	[BT_STAT_BYTES] = "bytes",
	[BT_STAT_BYTES_DROPPED] = "bytes_dropped",
	[BT_STAT_GPS] = "gps",
	[BT_STAT_ERRORS] = "errors",
	[BT_STAT_STOPS] = "stops",
	[BT_STAT_TRACE_STOPS] = "trace_stops",
	[BT_STAT_OVERFLOWS] = "overflows",
	[BT_STAT_GUEST_ENTRIES] = "guest_entries",
	[BT_STAT_ENABLES] = "enables",
	[BT_STAT_GAP_NMIS] = "untraced_nmis",
	[BT_STAT_GAP_INTERRUPTS] = "untraced_interrupts",
	[BT_STAT_GAP_EXCEPTIONS] = "untraced_exceptions",
	[BT_STAT_GAP_USER_ENTRIES] = "untraced_user_entries",
};

G_STATIC_ASSERT(ARRAY_SIZE(stat_names) == BT_STATS);

static struct bt_edges new_table(u32 bits)
{
	return (struct bt_edges){ g_new0(struct bt_edge, BIT(bits)), bits };
}

static u64 home_slot(const struct bt_edges *table, u64 from, u64 to)
{
	return (from ^ rol64(to, 29)) * 0x9e3779b97f4a7c15 >> (64 - table->bits);
}

static struct bt_edge *probe(const struct bt_edges *table, u64 from, u64 to)
{
	for (u64 i = home_slot(table, from, to);; i++) {
		struct bt_edge *edge = &table->slots[i & (BIT(table->bits) - 1)];

		if (!edge->count || (edge->from == from && edge->to == to))
			return edge;
	}
}

static void grow(struct bt_edges *table)
{
	struct bt_edges bigger = new_table(table->bits + 1);

	for (const struct bt_edge *e = table->slots; e < table->slots + BIT(table->bits); e++) {
		if (e->count)
			*probe(&bigger, e->from, e->to) = *e;
	}
	g_free(table->slots);
	table->slots = bigger.slots;
	table->bits = bigger.bits;
}

/* The caller must raise the count before it uses the table again. */
static struct bt_edge *find(struct bt_edges *table, u64 from, u64 to)
{
	struct bt_edge *edge = probe(table, from, to);

	if (likely(edge->count))
		return edge;
	if (++table->used > BIT(table->bits) / 2) {
		grow(table);
		edge = probe(table, from, to);
	}
	*edge = (struct bt_edge){ from, to };
	return edge;
}

/* Gaps are numbered by the enables before them. */
static u64 open_gap(const struct bt_cpu *cpu)
{
	return cpu->count.stats[BT_STAT_ENABLES];
}

static void count_queued(struct bt_edges *table)
{
	for (u32 i = 0; i < table->queued; i++)
		find(table, table->queue[i].from, table->queue[i].to)->count++;
	table->queued = 0;
}

void bt_count_traced(struct bt_cpu *cpu, u64 from, u64 to)
{
	enum bt_table which = cpu->flow.in_irq ? BT_TABLE_IRQ : BT_TABLE_TASK;
	struct bt_edges *table = &cpu->count.tables[which];

	__builtin_prefetch(&table->slots[home_slot(table, from, to)].count);
	table->queue[table->queued++] = (struct bt_step){ from, to };
	if (table->queued == ARRAY_SIZE(table->queue))
		count_queued(table);
	bt_history_add(cpu, from, to);
}

void bt_count_untraced(struct bt_cpu *cpu, u64 from, u64 to)
{
	struct bt_edge *edge = find(&cpu->count.tables[BT_TABLE_UNTRACED], from, to);

	if (edge->gap != open_gap(cpu)) {
		edge->gap = open_gap(cpu);
		edge->before_gap = edge->count;
	}
	edge->count++;
}

void bt_count_enable(struct bt_cpu *cpu)
{
	struct bt_count *count = &cpu->count;

	count->stats[BT_STAT_ENABLES]++;
	for (int i = BT_STAT_GAP_NMIS; i < BT_STATS; i++) {
		count->stats[i] += count->gap_stats[i];
		count->gap_stats[i] = 0;
	}
}

void bt_count_clear(struct bt_cpu *cpu)
{
	for (int i = 0; i < BT_TABLES; i++)
		g_free(cpu->count.tables[i].slots);
	cpu->count = (struct bt_count){};
	for (int i = 0; i < BT_TABLES; i++)
		cpu->count.tables[i] = new_table(FIRST_BITS);
	if (cpu->flow.tracing) {
		bt_count_enable(cpu);
		return;
	}
	/* There is no gap before the first enable. */
	bt_flow_watch(cpu);
	cpu->flow.in_gap_nmi = false;
}

/* Free slots sort last. */
static int compare_edges(const void *left, const void *right)
{
	const struct bt_edge *a = left, *b = right;

	if (!a->count || !b->count)
		return !a->count - !b->count;
	if (a->from != b->from)
		return a->from < b->from ? -1 : 1;
	return (a->to > b->to) - (a->to < b->to);
}

static void add_edges(struct bt_edges *sum, const struct bt_cpu *cpu, enum bt_table which)
{
	const struct bt_edges *table = &cpu->count.tables[which];
	bool untraced = which == BT_TABLE_UNTRACED;

	for (const struct bt_edge *e = table->slots; e < table->slots + BIT(table->bits); e++) {
		u64 count = untraced && e->gap == open_gap(cpu) ? e->before_gap : e->count;

		if (count)
			find(sum, e->from, e->to)->count += count;
	}
}

void bt_count_print_edges(GString *out, unsigned int first, unsigned int count, u32 tables)
{
	/* Filling a smaller table in the hash order of a larger one would cluster badly. */
	u32 bits = FIRST_BITS;
	struct bt_edges sum;

	for (unsigned int i = first; i < first + count; i++) {
		for (int t = 0; t < BT_TABLES; t++) {
			count_queued(&bt_cpu(i)->count.tables[t]);
			bits = MAX(bits, bt_cpu(i)->count.tables[t].bits);
		}
	}
	sum = new_table(bits + 1);
	for (unsigned int i = first; i < first + count; i++) {
		for (int t = 0; t < BT_TABLES; t++) {
			if (tables & BIT(t))
				add_edges(&sum, bt_cpu(i), t);
		}
	}

	qsort(sum.slots, BIT(sum.bits), sizeof(*sum.slots), compare_edges);
	for (const struct bt_edge *e = sum.slots; e < sum.slots + sum.used; e++)
		g_string_append_printf(out, "%" PRIx64 " %" PRIx64 " %" PRIu64 "\n", e->from, e->to,
				       e->count);
	g_free(sum.slots);
}

void bt_count_print_stats(GString *out)
{
	unsigned int tracing = 0;

	for (int stat = 0; stat < BT_STATS; stat++) {
		u64 sum = 0;

		for (unsigned int i = 0; i < bt_cpus->len; i++)
			sum += bt_cpu(i)->count.stats[stat];
		g_string_append_printf(out, "%s %" PRIu64 "\n", stat_names[stat], sum);
	}
	for (unsigned int i = 0; i < bt_cpus->len; i++)
		tracing += bt_cpu(i)->rtit.ctl & CTL_TRACE_EN;
	g_string_append_printf(out, "tracing %u\n", tracing);
}
