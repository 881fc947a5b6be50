// SPDX-License-Identifier: GPL-2.0
/* The words of stop_on. */
#include <kunit/test.h>
#include <linux/ctype.h>
#include <linux/prandom.h>
#include <asm/unistd.h>

#include "trigger/names.h"
#include "trigger/rule.h"

/* What @word reads back as, or NULL if it is refused. */
static const char *read_back(const char *word, char printed[BT_RULE_SIZE])
{
	struct bt_rule rule;

	if (bt_rule_parse(&rule, word))
		return NULL;
	bt_rule_print(&rule, printed);
	return printed;
}

static void words_as_typed(struct kunit *test)
{
	static const char *const words[][2] = {
		{ "WARN", "warn" }, { "Rcu_Stall", "rcu_stall" }, { "NONE", "none" },
		{ "FUNC:Foo.isra.0", "func:Foo.isra.0" },
		{ "errno:einval@IOCTL", "errno:EINVAL@ioctl" },
		{ "errno:-22@16", "errno:EINVAL@ioctl" },
		{ "errno:-ENOENT@sys_newstat", "errno:ENOENT@stat" },
		{ "errno:0x16@umount2", "errno:EINVAL@umount2" },
		{ "errno:EWOULDBLOCK@newfstatat", "errno:EAGAIN@newfstatat" },
		{ "errno:ENOTSUP", "errno:EOPNOTSUPP" }, { "errno:524", "errno:ENOTSUPP" },
		{ "errno:4095", "errno:4095" },
	};
	char printed[BT_RULE_SIZE];
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(words); i++)
		KUNIT_EXPECT_STREQ(test, read_back(words[i][0], printed) ?: "refused", words[i][1]);
}

static void bad_words(struct kunit *test)
{
	static const char *const words[] = {
		"", "warn:", "war", "func", "func:", "func:a+4", "func:a*", "func:a:b", "func:\xe4",
		"errno:", "errno:@read", "errno:0", "errno:4096", "errno:--1", "errno:INVAL",
		"errno:EIO@", "errno:EIO@read@read", "errno:EIO@-1", "errno:EIO@4294967296",
		"errno:EIO@ni_syscall", "errno:EIO@sys_", "errno:4294967318",
	};
	char printed[BT_RULE_SIZE];
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(words); i++)
		KUNIT_EXPECT_FALSE_MSG(test, read_back(words[i], printed), "%s", words[i]);
}

static void every_name_is_found(struct kunit *test)
{
	char text[BT_ERRNO_NAME_SIZE];
	unsigned int nr;

	for (nr = 1; nr <= EHWPOISON; nr++)
		KUNIT_EXPECT_EQ(test, bt_errno_find(bt_errno_name(nr, text)), nr);
	for (nr = 0; nr <= NR_syscalls; nr++) {
		const char *name = bt_syscall_name(BT_ABI_64, nr);

		KUNIT_EXPECT_TRUE_MSG(test, !name || bt_syscall_find(name) == name, "%s", name);
	}
	KUNIT_EXPECT_STREQ(test, bt_syscall_name(BT_ABI_64, __NR_sendfile), "sendfile");
	KUNIT_EXPECT_STREQ(test, bt_syscall_name(BT_ABI_64, __NR_exit_group), "exit_group");
	KUNIT_EXPECT_FALSE(test, bt_syscall_name(BT_ABI_64, NR_syscalls));
}

/* The word ends where its allocation does, so KASAN sees any stray read. */
static char *random_word(struct rnd_state *random)
{
	static const char *const starts[] = { "", "func:", "errno:", "errno:EIO@" };
	static const char *const pieces[] = {
		"oops", "default", "@", "-", ":", "EPERM", "1", "0x", "read", "sys_", ".", "%s",
	};
	char word[2 * BT_RULE_SIZE] = "";
	unsigned int nr = prandom_u32_state(random) % 3, length;

	strscpy(word, starts[prandom_u32_state(random) % ARRAY_SIZE(starts)], sizeof(word));
	while (nr--)
		strlcat(word, pieces[prandom_u32_state(random) % ARRAY_SIZE(pieces)], sizeof(word));
	length = strlen(word);
	switch (prandom_u32_state(random) % 8) {
	case 0:
		word[prandom_u32_state(random) % (length + 1)] = prandom_u32_state(random);
		break;
	case 1:
		nr = BT_RULE_SIZE - 2 + prandom_u32_state(random) % 4;
		memset(word + length, 'a', nr - length);
		break;
	}
	return kstrdup(word, GFP_KERNEL);
}

static void what_is_taken_reads_back_as_itself(struct kunit *test)
{
	char once[BT_RULE_SIZE], twice[BT_RULE_SIZE];
	unsigned int i, taken = 0;
	struct rnd_state random;

	prandom_seed_state(&random, 1);
	for (i = 0; i < 600; i++) {
		char *word = random_word(&random);

		KUNIT_ASSERT_NOT_NULL(test, word);
		if (read_back(word, once)) {
			KUNIT_EXPECT_STREQ(test, read_back(once, twice) ?: "refused", once);
			/* The name of a function is never cut or changed. */
			if (tolower(*word) == 'f')
				KUNIT_EXPECT_STREQ(test, strchr(once, ':'), strchr(word, ':'));
			taken++;
		}
		kfree(word);
	}
	KUNIT_EXPECT_GT(test, taken, i / 20);
	KUNIT_EXPECT_LT(test, taken, i / 2);
}

static struct kunit_case rule_cases[] = {
	KUNIT_CASE(words_as_typed),
	KUNIT_CASE(bad_words),
	KUNIT_CASE(every_name_is_found),
	KUNIT_CASE(what_is_taken_reads_back_as_itself),
	{}
};

static struct kunit_suite rule_suite = {
	.name = "brtally_rule",
	.test_cases = rule_cases,
};

kunit_test_suite(rule_suite);
