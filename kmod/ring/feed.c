// SPDX-License-Identifier: GPL-2.0
#include <linux/kref.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/rculist.h>
#include <linux/slab.h>

#include "error_log.h"
#include "feed.h"
#include "stats.h"
#include "trace/counts.h"
#include "trace/session.h"
#include "view/verdict.h"

#define MAX_FEEDS	16

/* Records of the count table that go into one record of the ring, at most. */
#define CHUNK		128

/* Files are numbered from here, since functions keep coming. */
#define FIRST_FILE	BIT(24)

#define SAME_KIND(kind)	((int)BRTALLY_##kind == (int)BT_##kind)

static_assert(SAME_KIND(TAKEN) && SAME_KIND(NOT_TAKEN) && SAME_KIND(JUMP) && SAME_KIND(CALL) &&
	      SAME_KIND(RETURN) && SAME_KIND(FAR) && SAME_KIND(FAR_RETURN));

/* The counts at one moment, and the record that follows them. */
struct bt_batch {
	struct kref users;
	struct bt_profile profile;
	u32 nr_functions;		/* the symbols after these are files */
	struct bt_stats stats;
	enum brtally_type ending;	/* BRTALLY_PAD for none */
	size_t ending_size;
	u8 ending_body[];
};

LIST_HEAD(bt_feeds);
size_t bt_feed_size = SZ_8M;

static unsigned int nr_feeds;

static struct bt_batch *make_batch(enum brtally_type ending, const struct bt_body *body)
{
	size_t size = body->start_size + body->rest_size;
	struct bt_batch *batch = kzalloc(struct_size(batch, ending_body, size), GFP_KERNEL);

	if (!batch || bt_counts_snapshot(&batch->profile, true)) {
		kfree(batch);
		return NULL;
	}
	kref_init(&batch->users);
	bt_stats_read(&batch->stats);
	batch->nr_functions = batch->profile.nr_symbols;
	while (batch->nr_functions && batch->profile.symbols[batch->nr_functions - 1].is_file)
		batch->nr_functions--;
	batch->ending = ending;
	batch->ending_size = size;
	memcpy(batch->ending_body, body->start, body->start_size);
	memcpy(batch->ending_body + body->start_size, body->rest, body->rest_size);
	return batch;
}

static void free_batch(struct kref *users)
{
	struct bt_batch *batch = container_of(users, struct bt_batch, users);

	bt_counts_free_snapshot(&batch->profile);
	kfree(batch);
}

static void set_batch(struct bt_feed *feed, struct bt_batch *batch)
{
	if (batch)
		kref_get(&batch->users);
	if (feed->batch)
		kref_put(&feed->batch->users, free_batch);
	feed->batch = batch;
	feed->cursor = 0;
}

static bool send(struct bt_feed *feed, enum brtally_type type, const void *body, size_t size)
{
	return bt_buffer_write(&feed->buffer, type, &(struct bt_body){ body, .start_size = size });
}

static u32 number_of(const struct bt_batch *batch, u32 symbol)
{
	return symbol < batch->nr_functions ? symbol : symbol - batch->nr_functions + FIRST_FILE;
}

static bool send_symbol(struct bt_feed *feed, u32 i)
{
	static char names[PATH_MAX + MODULE_NAME_LEN];
	const struct bt_profile *profile = &feed->batch->profile;
	const struct bt_symbol *symbol = &profile->symbols[i];
	const char *name = profile->strings + symbol->name;
	const struct brtally_symbol start = {
		.start = symbol->start,
		.size = symbol->size,
		.number = number_of(feed->batch, i),
		.flags = symbol->is_file ? BRTALLY_SYMBOL_FILE : 0,
		.name_offset = sizeof(start),
		.module_offset = sizeof(start) + strlen(name) + 1,
	};
	size_t length = scnprintf(names, sizeof(names), "%s%c%s", name, '\0',
				  profile->strings + symbol->module);

	return bt_buffer_write(&feed->buffer, BRTALLY_SYMBOL,
			       &(struct bt_body){ &start, names, sizeof(start), length + 1 });
}

static bool send_symbols(struct bt_feed *feed)
{
	const struct bt_batch *batch = feed->batch;

	for (; feed->nr_functions < batch->nr_functions; feed->nr_functions++)
		if (feed->nr_functions != BT_NO_SYMBOL && !send_symbol(feed, feed->nr_functions))
			return false;
	for (; batch->nr_functions + feed->nr_files < batch->profile.nr_symbols; feed->nr_files++)
		if (!send_symbol(feed, batch->nr_functions + feed->nr_files))
			return false;
	return true;
}

static void fill_edge(void *entry, const struct bt_batch *batch, u32 i, u64 count)
{
	const struct bt_record *record = &batch->profile.records[i];

	*(struct brtally_edge *)entry = (struct brtally_edge){
		.from = record->from,
		.to = record->to,
		.count = count,
		.from_symbol = number_of(batch, batch->profile.ends[i].from),
		.to_symbol = number_of(batch, batch->profile.ends[i].to),
		.kind = record->kind & BT_KIND_MASK,
	};
}

static void fill_run(void *entry, const struct bt_batch *batch, u32 i, u64 count)
{
	const struct bt_record *record = &batch->profile.records[i];

	*(struct brtally_run *)entry = (struct brtally_run){
		.start = record->from,
		.count = count,
		.symbol = number_of(batch, batch->profile.ends[i].from),
		.size = fls64(record->to),
		.instructions = hweight64(record->to),
	};
}

static const struct array_type {
	enum brtally_type type;
	u32 entry_size;
	bool (*has)(const struct bt_record *record);
	void (*fill)(void *entry, const struct bt_batch *batch, u32 i, u64 count);
} array_types[] = {
	{ BRTALLY_EDGES, sizeof(struct brtally_edge), bt_is_edge, fill_edge },
	{ BRTALLY_RUNS, sizeof(struct brtally_run), bt_is_run, fill_run },
};

/* Sends what has changed among the records of @type from the cursor up to @end. */
static bool send_array(struct bt_feed *feed, const struct array_type *type, u32 end)
{
	static u64 entries[CHUNK * sizeof(struct brtally_edge) / sizeof(u64)];
	const struct bt_record *records = feed->batch->profile.records;
	struct brtally_array array = { .entry_size = type->entry_size };
	struct bt_body body = { &array, entries, sizeof(array) };
	u32 i;

	static_assert(sizeof(array) + sizeof(entries) <= BT_MAX_BODY);
	for (i = feed->cursor; i < end; i++) {
		if (records[i].count == feed->counts[i] || !type->has(&records[i]))
			continue;
		type->fill((void *)entries + body.rest_size, feed->batch, i,
			   records[i].count - feed->counts[i]);
		body.rest_size += type->entry_size;
		array.nr++;
	}
	if (!array.nr)
		return true;
	if (!bt_buffer_write(&feed->buffer, type->type, &body))
		return false;
	for (i = feed->cursor; i < end; i++)
		if (type->has(&records[i]))
			feed->counts[i] = records[i].count;
	return true;
}

static bool send_counts(struct bt_feed *feed)
{
	u32 nr = feed->batch->profile.nr_records;
	const struct array_type *type;

	for (; feed->cursor < nr; feed->cursor += CHUNK) {
		for (type = array_types; type < array_types + ARRAY_SIZE(array_types); type++)
			if (!send_array(feed, type, min(feed->cursor + CHUNK, nr)))
				return false;
		cond_resched();
	}
	return true;
}

static bool send_gaps(struct bt_feed *feed)
{
	enum bt_loss loss;

	for (loss = 0; loss < BT_NR_LOSSES; loss++) {
		struct brtally_gap gap = { feed->batch->stats.of[loss] - feed->losses[loss] };

		strscpy(gap.reason, bt_loss_names[loss].reason, sizeof(gap.reason));
		if (gap.count && !send(feed, BRTALLY_GAP, &gap, sizeof(gap)))
			return false;
		feed->losses[loss] += gap.count;
	}
	return true;
}

static bool send_batch(struct bt_feed *feed)
{
	const struct bt_batch *batch = feed->batch;

	if (feed->clear_due && !send(feed, BRTALLY_CLEAR, NULL, 0))
		return false;
	feed->clear_due = false;
	return batch && send_symbols(feed) && send_counts(feed) && send_gaps(feed) &&
	       (!batch->ending ||
		send(feed, batch->ending, batch->ending_body, batch->ending_size));
}

static void go_on(struct bt_feed *feed)
{
	bool done = send_batch(feed);

	if (done)
		set_batch(feed, NULL);
	/* After the head, so that a reader who sees no backlog can read all counts. */
	smp_store_release(&feed->buffer.header->backlog, !done);
	wake_up_interruptible(&feed->buffer.waiters);
}

static void lose_ending(struct bt_feed *feed, enum brtally_type ending)
{
	bt_buffer_lose(&feed->buffer, ending == BRTALLY_INTERVAL, ending == BRTALLY_MARKER);
}

/* To @only, or to all if that is NULL. */
static void publish(struct bt_feed *only, enum brtally_type ending, const struct bt_body *body)
{
	struct bt_batch *batch;
	struct bt_feed *feed;

	lockdep_assert_held(&bt_session_mutex);
	if (!nr_feeds)
		return;
	batch = make_batch(ending, body);
	list_for_each_entry(feed, &bt_feeds, node) {
		if (only && feed != only)
			continue;
		/* The reader may have made room without polling. */
		if (feed->batch && !send_batch(feed))
			lose_ending(feed, feed->batch->ending);
		if (!batch)
			lose_ending(feed, ending);
		set_batch(feed, batch);
		go_on(feed);
	}
	if (batch)
		kref_put(&batch->users, free_batch);
}

static void publish_counts(struct bt_feed *feed)
{
	publish(feed, BRTALLY_PAD, &(struct bt_body){});
}

void bt_feeds_end_interval(const struct brtally_interval *interval)
{
	publish(NULL, BRTALLY_INTERVAL, &(struct bt_body){ interval, NULL, sizeof(*interval) });
}

void bt_feeds_mark(const char *text)
{
	const struct brtally_bytes start = { .size = strlen(text) };

	if (nr_feeds)
		bt_session_collect();
	publish(NULL, BRTALLY_MARKER, &(struct bt_body){ &start, text, sizeof(start), start.size });
}

void bt_feeds_clear(void)
{
	struct bt_feed *feed;

	list_for_each_entry(feed, &bt_feeds, node) {
		if (feed->batch && !send_batch(feed))
			lose_ending(feed, feed->batch->ending);
		set_batch(feed, NULL);
		feed->clear_due = true;
		feed->nr_functions = 0;
		feed->nr_files = 0;
		memset(feed->losses, 0, sizeof(feed->losses));
		memset(feed->counts, 0, bt_counts_capacity() * sizeof(*feed->counts));
	}
	publish_counts(NULL);
}

static void resume(struct work_struct *work)
{
	struct bt_feed *feed = container_of(work, struct bt_feed, resume);

	mutex_lock(&bt_session_mutex);
	if (feed->batch)
		go_on(feed);
	else if (feed->buffer.header->backlog)
		publish_counts(feed);
	mutex_unlock(&bt_session_mutex);
}

void bt_feed_resume(struct bt_feed *feed)
{
	if (READ_ONCE(feed->buffer.header->backlog) &&
	    bt_buffer_unread(&feed->buffer) <= feed->buffer.size / 2)
		queue_work(system_unbound_wq, &feed->resume);
}

static struct bt_feed *add_feed(void)
{
	struct bt_feed *feed;

	if (nr_feeds == MAX_FEEDS)
		return ERR_PTR(bt_error(-EBUSY, "ring: it is open %u times already", MAX_FEEDS));
	feed = kzalloc(sizeof(*feed), GFP_KERNEL);
	if (feed)
		feed->counts = kvcalloc(bt_counts_capacity(), sizeof(*feed->counts), GFP_KERNEL);
	if (!feed || !feed->counts || bt_buffer_init(&feed->buffer, bt_feed_size)) {
		kvfree(feed ? feed->counts : NULL);
		kfree(feed);
		return ERR_PTR(bt_error(-ENOMEM, "ring: no memory for %zu KiB",
					bt_feed_size / SZ_1K));
	}
	INIT_WORK(&feed->resume, resume);
	list_add_rcu(&feed->node, &bt_feeds);
	nr_feeds++;
	publish_counts(feed);
	return feed;
}

struct bt_feed *bt_feed_open(void)
{
	struct bt_feed *feed;

	if (mutex_lock_interruptible(&bt_session_mutex))
		return ERR_PTR(-ERESTARTSYS);
	feed = add_feed();
	mutex_unlock(&bt_session_mutex);
	return feed;
}

void bt_feed_close(struct bt_feed *feed)
{
	cancel_work_sync(&feed->resume);
	mutex_lock(&bt_session_mutex);
	list_del_rcu(&feed->node);
	nr_feeds--;
	mutex_unlock(&bt_session_mutex);

	synchronize_rcu();
	set_batch(feed, NULL);
	bt_buffer_free(&feed->buffer);
	kvfree(feed->counts);
	kfree(feed);
}
