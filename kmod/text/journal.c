// SPDX-License-Identifier: GPL-2.0
#include <linux/bitmap.h>
#include <linux/sched.h>
#include <linux/sizes.h>
#include <linux/spinlock.h>
#include <linux/vmalloc.h>
#include <asm/text-patching.h>

#include "code.h"
#include "journal.h"

/* Switching the function tracer on takes about 50,000 entries. */
#define NR_ENTRIES	SZ_128K
#define DATA_SIZE	SZ_8M

/* Larger code is not copied: it is better to lose it alone than all that came before. */
#define MAX_COPY	(DATA_SIZE / 4)

/* A trap, and the longest tail that it guards. */
#define SITE_SIZE	(1 + POKE_MAX_OPCODE_SIZE)

#define READ_STEP	256

/* So many entries in a row are a group. Those of one change mostly lie close together. */
#define GROUP_SIZE	64

/* The addresses that a group's entries keep within. */
struct group {
	u64 start, end;
};

static struct {
	struct brtally_change entries[NR_ENTRIES];
	struct group groups[NR_ENTRIES / GROUP_SIZE];
	u8 data[DATA_SIZE];
} *journal;

/* Writers take this. Readers check afterwards that nothing they read was pushed out. */
static DEFINE_RAW_SPINLOCK(journal_lock);
static bool kept;
static u64 head, tail, data_head;
static u64 version, oldest;

/* The latest trap, which may be yet to land. Until it has, each version needs its entry. */
static struct {
	u64 addr;
	size_t size;
	u8 code[SITE_SIZE];
} arriving;

static struct brtally_change *entry_at(u64 position)
{
	return &journal->entries[position % NR_ENTRIES];
}

static struct group *group_at(u64 position)
{
	return &journal->groups[position % NR_ENTRIES / GROUP_SIZE];
}

static void add_to_group(u64 start, u64 end)
{
	struct group *group = group_at(head);

	if (head % GROUP_SIZE)
		*group = (struct group){ min(group->start, start), max(group->end, end) };
	else
		*group = (struct group){ start, end };
}

static void make_room(size_t length)
{
	if (data_head % DATA_SIZE + length > DATA_SIZE)
		data_head = round_up(data_head, DATA_SIZE);
	while (head - tail == NR_ENTRIES ||
	       (head != tail && data_head + length - entry_at(tail)->data > DATA_SIZE)) {
		WRITE_ONCE(oldest, max(oldest, entry_at(tail)->version + 1));
		WRITE_ONCE(tail, tail + 1);
	}
	/* Pairs with entry_before() and is_intact(). */
	smp_wmb();
}

static void append(u8 kind, u64 addr, u32 size, const void *data, size_t length)
{
	lockdep_assert_held(&journal_lock);
	if (!kept)
		return;
	make_room(length);
	*entry_at(head) = (struct brtally_change){ addr, version, data_head, size, length, kind };
	add_to_group(addr, addr + size);
	memcpy(journal->data + data_head % DATA_SIZE, data, length);
	data_head += length;
	/* Pairs with newest(). The caller changes the code after this. */
	smp_store_release(&head, head + 1);
}

static void append_locking(u8 kind, u64 addr, u32 size, const void *data, size_t length)
{
	raw_spin_lock(&journal_lock);
	append(kind, addr, size, data, length);
	raw_spin_unlock(&journal_lock);
}

static void append_arriving(void)
{
	if (arriving.size)
		append(BRTALLY_PATCHED, arriving.addr, arriving.size, arriving.code, arriving.size);
}

static void next_version(void)
{
	WRITE_ONCE(version, version + 1);
	append_arriving();
}

void bt_journal_add_trap(u64 addr)
{
	raw_spin_lock(&journal_lock);
	arriving.addr = addr;
	arriving.size = bt_code_read_live(addr, arriving.code, SITE_SIZE);
	append_arriving();
	raw_spin_unlock(&journal_lock);
}

void bt_journal_end_traps(void)
{
	raw_spin_lock(&journal_lock);
	arriving.size = 0;
	next_version();
	raw_spin_unlock(&journal_lock);
}

static void add_name(const struct bt_ksym *symbol)
{
	char names[KSYM_NAME_LEN + MODULE_NAME_LEN];
	int length = scnprintf(names, sizeof(names), "%.*s%c%s", KSYM_NAME_LEN - 1, symbol->name, 0,
			       symbol->module);

	append_locking(BRTALLY_NAMED, symbol->start, symbol->size, names, length + 1);
}

static void add_names(u64 addr, u64 last, bool may_sleep)
{
	char text[KSYM_SYMBOL_LEN];
	struct bt_ksym symbol;

	while (addr <= last && bt_lookup_address(addr, &symbol, text)) {
		add_name(&symbol);
		addr = symbol.start + symbol.size;
		if (may_sleep)
			cond_resched();
	}
}

static void add_code(u64 addr, u64 last)
{
	static u8 code[PAGE_SIZE];
	size_t size;

	for (; addr <= last; addr += size) {
		size = min_t(u64, last - addr + 1, PAGE_SIZE - offset_in_page(addr));
		raw_spin_lock(&journal_lock);
		append(BRTALLY_VANISHED, addr, size, code, bt_code_read_live(addr, code, size));
		raw_spin_unlock(&journal_lock);
	}
}

static void add_copy(u64 first, u64 last, const char *name, bool may_sleep)
{
	u32 size = last - first + 1;

	if (size > MAX_COPY) {
		append_locking(BRTALLY_VANISHED, first, size, "", 0);
		return;
	}
	if (name)
		add_name(&(struct bt_ksym){ name, "", first, size });
	else
		add_names(first, last, may_sleep);
	add_code(first, last);
}

void bt_journal_add_vanishing(u64 first, u64 last, const char *name, bool may_sleep)
{
	if (READ_ONCE(kept))
		add_copy(first, last, name, may_sleep);

	raw_spin_lock(&journal_lock);
	if (arriving.addr >= first && arriving.addr <= last)
		arriving.size = 0;
	else if (arriving.addr < first)
		arriving.size = min_t(u64, arriving.size, first - arriving.addr);
	next_version();
	raw_spin_unlock(&journal_lock);
}

/* A debugger may have halted a CPU that holds the lock. */
void bt_journal_forget(void)
{
	WRITE_ONCE(version, version + 1);
	WRITE_ONCE(oldest, version);
}

u64 bt_journal_version(void)
{
	return READ_ONCE(version);
}

u64 bt_journal_oldest(void)
{
	return READ_ONCE(kept) ? READ_ONCE(oldest) : U64_MAX;
}

/* Call this after reading live text, so that any change which that saw is entered. */
static u64 newest(void)
{
	/* Pairs with append(). */
	smp_rmb();
	/* Likewise. */
	return smp_load_acquire(&head);
}

/* Whether a whole group ends at @position, and has nothing of the @size bytes at @ip. */
static bool may_skip_group(u64 position, u64 ip, size_t size)
{
	struct group group;

	if (position % GROUP_SIZE)
		return false;
	group = *group_at(position - GROUP_SIZE);
	/* Pairs with make_room(). */
	smp_rmb();
	return position >= READ_ONCE(tail) + GROUP_SIZE &&
	       (group.end <= ip || group.start >= ip + size);
}

/*
 * Steps back through the entries that are to be undone for @wanted. It passes over most
 * of those that have nothing of the @size bytes at @ip.
 */
static bool entry_before(u64 *position, u64 wanted, u64 ip, size_t size,
			 struct brtally_change *entry)
{
	if (*position <= READ_ONCE(tail))
		return false;
	if (may_skip_group(*position, ip, size))
		*position -= GROUP_SIZE - 1;
	*entry = *entry_at(--*position);
	/* Pairs with make_room(). */
	smp_rmb();
	return *position >= READ_ONCE(tail) && entry->version >= wanted;
}

static const void *data_of(const struct brtally_change *entry)
{
	return journal->data + entry->data % DATA_SIZE;
}

static bool is_intact(u64 wanted)
{
	/* Pairs with make_room(). */
	smp_rmb();
	return wanted >= bt_journal_oldest();
}

static size_t read_step(u64 wanted, u64 ip, u8 *buf, size_t size, u64 *until)
{
	DECLARE_BITMAP(known, READ_STEP) = {};
	struct brtally_change entry;
	u64 position;

	bitmap_set(known, 0, bt_code_read_live(ip, buf, size));
	for (position = newest(); entry_before(&position, wanted, ip, size, &entry);) {
		u64 start = max(ip, entry.addr), end = min(ip + size, entry.addr + entry.size);

		if (entry.kind == BRTALLY_NAMED || start >= end)
			continue;
		*until = min(*until, entry.version);
		if (entry.length == entry.size) {
			memcpy(buf + (start - ip), data_of(&entry) + (start - entry.addr),
			       end - start);
			bitmap_set(known, start - ip, end - start);
		} else {
			bitmap_clear(known, start - ip, end - start);
		}
	}
	return find_first_zero_bit(known, size);
}

size_t bt_journal_read(u64 wanted, u64 ip, u8 *buf, size_t size, u64 *until)
{
	size_t done = 0, part;

	*until = U64_MAX;
	do {
		part = read_step(wanted, ip + done, buf + done,
				 min_t(size_t, size - done, READ_STEP), until);
		done += part;
	} while (part == READ_STEP);
	return is_intact(wanted) ? done : 0;
}

bool bt_journal_name(u64 wanted, u64 ip, struct bt_ksym *symbol, char text[KSYM_SYMBOL_LEN],
		     u64 *until)
{
	bool found = bt_lookup_address(ip, symbol, text);
	struct brtally_change entry;
	u64 position;

	*until = U64_MAX;
	for (position = newest(); entry_before(&position, wanted, ip, 1, &entry);) {
		if (entry.kind == BRTALLY_PATCHED || ip - entry.addr >= entry.size)
			continue;
		*until = entry.version;
		found = entry.kind == BRTALLY_NAMED;
		if (!found)
			continue;
		memcpy(text, data_of(&entry), entry.length);
		*symbol = (struct bt_ksym){
			text, text + strnlen(text, entry.length) + 1, entry.addr, entry.size
		};
	}
	return is_intact(wanted) && found;
}

int bt_journal_start(void)
{
	if (kept)
		return 0;
	journal = journal ?: vmalloc(sizeof(*journal));
	if (!journal)
		return -ENOMEM;
	raw_spin_lock(&journal_lock);
	bt_journal_forget();
	/* A reader that sees @kept must see the new @oldest. */
	smp_store_release(&kept, true);
	append_arriving();
	raw_spin_unlock(&journal_lock);
	return 0;
}

/* The memory stays, since readers take no lock. */
void bt_journal_stop(void)
{
	raw_spin_lock(&journal_lock);
	WRITE_ONCE(kept, false);
	raw_spin_unlock(&journal_lock);
}

void bt_journal_describe(struct brtally_crash_journal *to)
{
	to->head = (unsigned long)&head;
	to->tail = (unsigned long)&tail;
	to->oldest = (unsigned long)&oldest;
	to->is_kept = (unsigned long)&kept;
	to->changes = (unsigned long)journal->entries;
	to->data = (unsigned long)journal->data;
	to->nr_changes = NR_ENTRIES;
	to->change_size = sizeof(*journal->entries);
	to->data_size = DATA_SIZE;
}

void bt_journal_exit(void)
{
	vfree(journal);
}

size_t bt_journal_memory(void)
{
	return journal ? sizeof(*journal) : 0;
}
