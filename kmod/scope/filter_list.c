// SPDX-License-Identifier: GPL-2.0
#include <linux/glob.h>
#include <linux/mm.h>
#include <linux/rbtree.h>
#include <linux/sched/signal.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "error_log.h"
#include "filter_list.h"
#include "filter_word.h"
#include "fs/control.h"
#include "fs/parse.h"
#include "text/lookup.h"
#include "view/function.h"

/* More than a kernel has functions. */
#define MAX_WORDS	SZ_256K
/* Each of these is tried on every symbol. */
#define MAX_PATTERNS	SZ_1K
/* How much of a word that matches nothing goes into the error log. */
#define MAX_NAME_QUOTE	200

struct rule {
	const char *text;	/* as it was written */
	struct bt_word word;
	char *real_name;	/* of the function that the word has an alias of, or NULL */
	bool in_kernel, in_module;	/* what it matched when the list was made */
	union {
		struct rb_node node;		/* in @names */
		struct list_head link;		/* in @patterns */
	};
};

struct bt_list {
	const struct bt_list_use *use;
	struct rule *rules;
	size_t nr, nr_old, nr_patterns;
	struct rb_root names;		/* the rules with a plain name */
	struct list_head patterns;	/* those with a glob, or a whole module */
	char *words;			/* their texts, each with its NUL; then a copy to cut up */
	size_t size;			/* of the texts */
};

/* A walk over symbols. */
struct search {
	const struct bt_list *list;
	int (*found)(struct search *search, struct rule *rule, const struct bt_ksym *symbol);
	struct bt_set included, excluded;
	char name[KSYM_NAME_LEN + 1];
};

static bool is_range(const struct rule *rule)
{
	return !rule->word.name && !rule->word.module;
}

static bool is_pattern(const struct rule *rule)
{
	return rule->word.name ? bt_is_glob(rule->word.name) : !!rule->word.module;
}

/* Hardware ranges would have to cover every module for a namesake that may never come. */
static bool is_for_kernel_only(const struct rule *rule)
{
	return rule->in_kernel && !rule->in_module && !is_pattern(rule) && !rule->word.exclude;
}

static int compare_name(const void *name, const struct rb_node *node)
{
	return strcmp(name, rb_entry(node, struct rule, node)->word.name);
}

static bool sorts_before(struct rb_node *a, const struct rb_node *b)
{
	return compare_name(rb_entry(a, struct rule, node)->word.name, b) < 0;
}

static bool suits_module(const struct rule *rule, const struct bt_ksym *symbol)
{
	return !rule->word.module ||
	       (*symbol->module && glob_match(rule->word.module, symbol->module));
}

static int try_name(struct search *search, const struct bt_ksym *symbol)
{
	const struct bt_list *list = search->list;
	struct rb_node *node;
	struct rule *rule;
	int err = 0;

	rb_for_each(node, search->name, &list->names, compare_name) {
		rule = rb_entry(node, struct rule, node);
		if (suits_module(rule, symbol))
			err = err ?: search->found(search, rule, symbol);
	}
	list_for_each_entry(rule, &list->patterns, link)
		if (suits_module(rule, symbol) && glob_match(rule->word.name ?: "*", search->name))
			err = err ?: search->found(search, rule, symbol);
	return err;
}

/* "__pfx_f.part.0.cold" answers to "f.part.0.cold", "f.part.0", "f.part" and "f". */
static int try_symbol(const struct bt_ksym *symbol, void *ctx)
{
	struct search *search = ctx;

	strscpy(search->name, symbol->name + bt_padding_prefix(symbol->name), sizeof(search->name));
	for (;;) {
		char *dot = strrchr(search->name, '.');
		int err = try_name(search, symbol);

		if (err || !dot || (search->list->use->of_places && !strcmp(dot, ".cold")))
			return err;
		*dot = '\0';
	}
}

static bool has_names(const struct bt_list *list)
{
	return !RB_EMPTY_ROOT(&list->names) || list->nr_patterns;
}

static int mark_rule(struct search *search, struct rule *rule, const struct bt_ksym *symbol)
{
	if (*symbol->module)
		rule->in_module = true;
	else
		rule->in_kernel = true;
	return 0;
}

static int try_symbol_unless_killed(const struct bt_ksym *symbol, void *search)
{
	return fatal_signal_pending(current) ? -EINTR : try_symbol(symbol, search);
}

/* Returns -ENOENT if the name is no alias. */
static int follow_alias(struct bt_list *list, struct rule *rule)
{
	char text[KSYM_SYMBOL_LEN];
	struct bt_ksym symbol;

	if (is_pattern(rule) || rule->word.module ||
	    !bt_lookup_name(rule->word.name, &symbol, text))
		return -ENOENT;
	rule->real_name = kstrdup(symbol.name, GFP_KERNEL);
	if (!rule->real_name)
		return -ENOMEM;
	rb_erase(&rule->node, &list->names);
	rule->word.name = rule->real_name;
	rb_add(&rule->node, &list->names, sorts_before);
	return mark_rule(NULL, rule, &symbol);
}

static int check_unmatched(struct bt_list *list, struct rule *rule)
{
	const char *file = list->use->file, *module = rule->word.module;
	int err = follow_alias(list, rule);

	if (err != -ENOENT)
		return err;
	/* Its module has gone since. */
	if (rule < list->rules + list->nr_old)
		return 0;
	if (!module || bt_lookup_is_loaded(module))
		return bt_error(-EINVAL, "%s: no function matches \"%.*s\"", file, MAX_NAME_QUOTE,
				rule->text);
	if (list->use->of_places)
		return bt_error(-EINVAL, "%s: the module of \"%.*s\" is not loaded", file,
				MAX_NAME_QUOTE, rule->text);
	return 0;
}

static int check_names(struct bt_list *list)
{
	struct search search = { list, mark_rule };
	struct rule *rule;
	int err = has_names(list) ? bt_lookup_all(try_symbol_unless_killed, &search) : 0;

	for (rule = list->rules; rule < list->rules + list->nr; rule++)
		if (!err && !is_range(rule) && !rule->in_kernel && !rule->in_module)
			err = check_unmatched(list, rule);
	return err;
}

static int parse_words(struct bt_list *list)
{
	const char *text = list->words, *file = list->use->file;
	struct rule *rule;

	memcpy(list->words + list->size, list->words, list->size);
	for (rule = list->rules; rule < list->rules + list->nr; rule++) {
		char *copy = list->words + list->size + (text - list->words);
		const char *fault = bt_word_parse(&rule->word, copy, boot_cpu_data.x86_virt_bits);

		if (fault)
			return bt_error(-EINVAL, "%s: \"%*pE\" %s", file, bt_quotable(text), text,
					fault);
		rule->text = text;
		text += strlen(text) + 1;
		if (is_pattern(rule)) {
			list_add(&rule->link, &list->patterns);
			list->nr_patterns++;
		} else if (!is_range(rule)) {
			rb_add(&rule->node, &list->names, sorts_before);
		}
	}
	if (list->nr_patterns > MAX_PATTERNS)
		return bt_error(-E2BIG, "%s: it takes %u globs and whole modules at most", file,
				MAX_PATTERNS);
	return 0;
}

static bool means_no_list(const struct bt_list *list, const char *word)
{
	return !strcasecmp(word, "none") || !strcasecmp(word, "off") || !strcmp(word, "0") ||
	       (!strcasecmp(word, "all") && !list->use->of_places);
}

static int take_words(struct bt_list *list, const struct bt_list *old, char *text)
{
	char *word;

	list->words = kvmalloc_array((old ? old->size : 0) + strlen(text) + 1, 2, GFP_KERNEL);
	if (!list->words)
		return -ENOMEM;
	if (old) {
		memcpy(list->words, old->words, old->size);
		list->size = old->size;
		list->nr_old = old->nr;
	}
	for (list->nr = list->nr_old; (word = bt_parse_word(&text));) {
		size_t size = strlen(word) + 1;

		memcpy(list->words + list->size, word, size);
		list->size += size;
		list->nr++;
		if (means_no_list(list, word)) {
			list->size = 0;
			list->nr = 0;
			list->nr_old = 0;
		}
	}
	if (list->nr > MAX_WORDS)
		return bt_error(-E2BIG, "%s: it takes %u words at most", list->use->file,
				MAX_WORDS);
	list->rules = kvcalloc(list->nr, sizeof(*list->rules), GFP_KERNEL);
	return list->rules ? 0 : -ENOMEM;
}

struct bt_list *bt_list_new(const struct bt_list_use *use, const struct bt_list *old, char *text)
{
	struct bt_list *list = kzalloc(sizeof(*list), GFP_KERNEL);
	int err = -ENOMEM;

	if (list) {
		list->use = use;
		INIT_LIST_HEAD(&list->patterns);
		err = take_words(list, old, text) ?: parse_words(list) ?: check_names(list);
		if (!err && list->nr)
			return list;
		bt_list_free(list);
	}
	if (err == -ENOMEM)
		bt_error(err, "%s: no memory for the list", use->file);
	return err ? ERR_PTR(err) : NULL;
}

void bt_list_free(struct bt_list *list)
{
	size_t i;

	if (!list)
		return;
	for (i = 0; list->rules && i < list->nr; i++)
		kfree(list->rules[i].real_name);
	kvfree(list->rules);
	kvfree(list->words);
	kfree(list);
}

bool bt_list_equal(const struct bt_list *a, const struct bt_list *b)
{
	return a && b ? a->size == b->size && !memcmp(a->words, b->words, a->size) : a == b;
}

bool bt_list_reaches_modules(const struct bt_list *list)
{
	const struct rule *rule;

	for (rule = list->rules; rule < list->rules + list->nr; rule++)
		if (!is_range(rule) && !rule->word.exclude && !is_for_kernel_only(rule))
			return true;
	return false;
}

static int note_range(struct search *search, const struct rule *rule, u64 first, u64 last)
{
	return bt_set_add(rule->word.exclude ? &search->excluded : &search->included, first, last);
}

static int add_symbol(struct search *search, struct rule *rule, const struct bt_ksym *symbol)
{
	/* A module's text has its pages to itself, and this closes the gaps between functions. */
	u64 slack = rule->word.name ? 0 : PAGE_SIZE - 1;

	if (*symbol->module && is_for_kernel_only(rule))
		return 0;
	return note_range(search, rule, symbol->start & ~slack,
			  (symbol->start + symbol->size - 1) | slack);
}

/* Ends a search that has met @err so far. */
static int finish(struct search *search, int err, struct bt_set *set)
{
	const struct rule *rule;
	bool includes = false;

	for (rule = search->list->rules; rule < search->list->rules + search->list->nr; rule++) {
		const struct range *range = &rule->word.range;

		includes |= !rule->word.exclude;
		if (!err && is_range(rule))
			err = note_range(search, rule, range->start, range->end);
	}
	if (!err && !includes)
		err = bt_set_add(&search->included, 0, U64_MAX);
	if (!err) {
		bt_set_settle(&search->included);
		bt_set_settle(&search->excluded);
		err = bt_set_subtract(&search->included, &search->excluded);
	}
	if (!err)
		swap(*set, search->included);
	bt_set_free(&search->included);
	bt_set_free(&search->excluded);
	return err;
}

int bt_list_resolve(const struct bt_list *list, struct bt_set *set)
{
	struct search search = { list, add_symbol };
	int err = 0;

	if (!list)
		return 0;
	if (has_names(list))
		err = list->use->of_places ? bt_lookup_all(try_symbol, &search) :
					     bt_lookup_kernel(try_symbol, &search);
	return finish(&search, err, set);
}

int bt_list_resolve_module(const struct bt_list *list, const struct module *mod,
			   struct bt_set *set)
{
	struct search search = { list, add_symbol };
	int err;

	if (!list || !has_names(list))
		return -ENOENT;
	err = bt_lookup_modules(mod, try_symbol, &search);
	if (!err && !search.included.nr && !search.excluded.nr)
		return -ENOENT;
	return finish(&search, err, set);
}

void bt_list_show(struct seq_file *m, const struct bt_list *list, char separator, size_t max)
{
	size_t i;

	if (!list) {
		seq_puts(m, "none");
		return;
	}
	for (i = 0; i < min(list->nr, max); i++) {
		if (i)
			seq_putc(m, separator);
		seq_puts(m, list->rules[i].text);
	}
	if (i < list->nr)
		seq_printf(m, " and %zu more", list->nr - i);
}
