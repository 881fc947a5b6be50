// SPDX-License-Identifier: GPL-2.0
#include <linux/interval_tree_generic.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "image.h"
#include "text/journal.h"

#define CODE_STEP	256
#define BLOCK_BYTES	SZ_64K

/* Pieces come from blocks, since a kernel with debugging takes a stack trace for each kmalloc(). */
struct bt_piece_block {
	struct bt_piece_block *older;
	size_t used;
	u8 pieces[];
};

static u64 first_byte(const struct bt_piece *piece)
{
	return piece->symbol.start;
}

static u64 last_byte(const struct bt_piece *piece)
{
	return piece->symbol.start + piece->symbol.size - 1;
}

INTERVAL_TREE_DEFINE(struct bt_piece, node, u64, subtree_last, first_byte, last_byte,
		     static __maybe_unused, pieces)

void bt_image_init(struct bt_image *image)
{
	/* Number 0 and the first byte of the strings are those of BT_NO_SYMBOL. */
	*image = (struct bt_image){ .nr_symbols = 1, .strings_size = 1 };
	mutex_init(&image->mutex);
}

void bt_image_free(struct bt_image *image)
{
	while (image->blocks) {
		struct bt_piece_block *block = image->blocks;

		image->blocks = block->older;
		kvfree(block);
	}
}

static struct bt_piece *alloc_piece(struct bt_image *image, size_t length)
{
	size_t size = ALIGN(sizeof(struct bt_piece) + length, __alignof__(struct bt_piece));
	struct bt_piece_block *block = image->blocks;

	if (!block || block->used + size > BLOCK_BYTES - sizeof(*block)) {
		block = kvmalloc(BLOCK_BYTES, GFP_KERNEL | __GFP_NOWARN);
		if (!block)
			return NULL;
		*block = (struct bt_piece_block){ .older = image->blocks };
		image->blocks = block;
		WRITE_ONCE(image->memory, image->memory + BLOCK_BYTES);
	}
	block->used += size;
	return (struct bt_piece *)(block->pieces + block->used - size);
}

static struct bt_piece *find(struct rb_root_cached *tree, u64 version, u64 ip)
{
	struct bt_piece *piece;

	for (piece = pieces_iter_first(tree, ip, ip); piece;
	     piece = pieces_iter_next(piece, ip, ip))
		if (piece->since <= version && version <= piece->until)
			break;
	return piece;
}

/* A piece that a later version gave may turn out to be in @wanted's too. */
static struct bt_piece *extend(struct rb_root_cached *tree, const struct bt_piece *wanted)
{
	u64 ip = first_byte(wanted);
	struct bt_piece *piece;

	for (piece = pieces_iter_first(tree, ip, ip); piece;
	     piece = pieces_iter_next(piece, ip, ip)) {
		if (piece->until == wanted->until && first_byte(piece) == ip &&
		    piece->symbol.size == wanted->symbol.size) {
			piece->since = min(piece->since, wanted->since);
			break;
		}
	}
	return piece;
}

static struct bt_piece *insert(struct bt_image *image, struct rb_root_cached *tree,
			       const struct bt_piece *wanted, size_t length)
{
	struct bt_piece *piece = alloc_piece(image, length);

	if (!piece)
		return NULL;
	*piece = *wanted;
	pieces_insert(piece, tree);
	return piece;
}

/* Copies from @start to the end of its step, if that reaches @ip. */
static struct bt_piece *copy_code(struct bt_image *image, u64 version, u64 start, u64 ip)
{
	struct bt_piece wanted = { .since = version, .symbol.start = start }, *piece;
	u8 code[CODE_STEP];

	wanted.symbol.size = bt_journal_read(version, start, code, CODE_STEP - start % CODE_STEP,
					     &wanted.until);
	if (ip - start >= wanted.symbol.size)
		return NULL;
	piece = extend(&image->code, &wanted);
	if (piece)
		return piece;
	piece = insert(image, &image->code, &wanted, wanted.symbol.size);
	if (piece)
		memcpy(piece->data, code, wanted.symbol.size);
	return piece;
}

size_t bt_image_read(struct bt_image *image, u64 version, u64 ip, u8 *buf, size_t size)
{
	size_t done, part;

	mutex_lock(&image->mutex);
	for (done = 0; done < size; done += part, ip += part) {
		/* Code that has vanished may start in the middle of a step. */
		const struct bt_piece *piece = find(&image->code, version, ip) ?:
			copy_code(image, version, round_down(ip, CODE_STEP), ip) ?:
			copy_code(image, version, ip, ip);

		if (!piece)
			break;
		part = min_t(u64, size - done, last_byte(piece) - ip + 1);
		memcpy(buf + done, piece->data + (ip - first_byte(piece)), part);
	}
	mutex_unlock(&image->mutex);
	return done;
}

/* An address without a name is remembered too, as a piece without a number. */
static struct bt_piece *copy_symbol(struct bt_image *image, u64 version, u64 ip)
{
	struct bt_piece wanted = { .since = version }, *piece;
	char text[KSYM_SYMBOL_LEN];
	size_t name, module;

	if (!bt_journal_name(version, ip, &wanted.symbol, text, &wanted.until))
		wanted.symbol = (struct bt_ksym){ "", "", ip, 1 };
	piece = extend(&image->symbols, &wanted);
	if (piece)
		return piece;

	name = strlen(wanted.symbol.name) + 1;
	module = strlen(wanted.symbol.module) + 1;
	piece = insert(image, &image->symbols, &wanted, name + module);
	if (!piece)
		return NULL;
	piece->symbol.name = memcpy(piece->data, wanted.symbol.name, name);
	piece->symbol.module = memcpy(piece->data + name, wanted.symbol.module, module);
	if (*piece->symbol.name) {
		piece->number = image->nr_symbols++;
		image->strings_size += name + module;
	}
	return piece;
}

static struct bt_piece *symbol_at(struct bt_image *image, u64 version, u64 ip)
{
	struct bt_piece *piece;

	lockdep_assert_held(&image->mutex);
	if (bt_is_user(ip))
		return NULL;
	piece = find(&image->symbols, version, ip);
	if (!piece && version >= bt_journal_oldest())
		piece = copy_symbol(image, version, ip);
	return piece && piece->number ? piece : NULL;
}

const struct bt_piece *bt_image_name(struct bt_image *image, u64 version, u64 ip)
{
	const struct bt_piece *piece;

	mutex_lock(&image->mutex);
	piece = symbol_at(image, version, ip);
	mutex_unlock(&image->mutex);
	return piece;
}

static u32 number_of(const struct bt_piece *piece)
{
	return piece ? piece->number : BT_NO_SYMBOL;
}

struct bt_ends bt_image_ends(struct bt_image *image, u64 version, const struct bt_record *record)
{
	u64 far_end = bt_far_end(record);
	struct bt_piece *piece, *next;
	struct bt_ends ends;

	mutex_lock(&image->mutex);
	piece = symbol_at(image, version, record->from);
	ends = (struct bt_ends){ number_of(piece), number_of(symbol_at(image, version, far_end)) };
	for (; bt_is_run(record) && piece && last_byte(piece) < far_end; piece = next) {
		next = symbol_at(image, version, last_byte(piece) + 1);
		piece->next = number_of(next);
	}
	mutex_unlock(&image->mutex);
	return ends;
}

static u32 add_string(char *strings, size_t *used, const char *string)
{
	size_t offset = *used, size = strlen(string) + 1;

	memcpy(strings + offset, string, size);
	*used += size;
	return offset;
}

static int copy_symbols(struct bt_image *image, struct bt_profile *profile)
{
	struct bt_piece *piece, *next;
	size_t used = 1;

	profile->nr_symbols = image->nr_symbols;
	profile->symbols = kvcalloc(image->nr_symbols, sizeof(*profile->symbols), GFP_KERNEL);
	profile->strings = kvzalloc(image->strings_size, GFP_KERNEL);
	if (!profile->symbols || !profile->strings)
		return -ENOMEM;
	rbtree_postorder_for_each_entry_safe(piece, next, &image->symbols.rb_root, node) {
		struct bt_symbol *symbol = &profile->symbols[piece->number];

		if (!piece->number)
			continue;
		symbol->start = piece->symbol.start;
		symbol->size = piece->symbol.size;
		symbol->next = piece->next;
		symbol->name = add_string(profile->strings, &used, piece->symbol.name);
		symbol->module = add_string(profile->strings, &used, piece->symbol.module);
	}
	return 0;
}

int bt_image_copy_symbols(struct bt_image *image, struct bt_profile *profile)
{
	int err;

	mutex_lock(&image->mutex);
	err = copy_symbols(image, profile);
	mutex_unlock(&image->mutex);
	return err;
}
