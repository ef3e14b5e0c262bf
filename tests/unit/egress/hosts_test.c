#include "egress/chain.h"
#include "egress/hosts.h"
#include "tests/unit/support/fixture.h"

static sb_arena arena;

static net_endpoint endpoint(const char *text)
{
    net_endpoint parsed;
    const char *flaw = endpoint_parse(bytes_of(text), &parsed);
    cr_assert_null(flaw, "%s: %s", text, flaw);
    return parsed;
}

static host_verdict judge(const char *allowed, const char *denied, const char *target)
{
    host_rules rules = {0};
    net_endpoint parsed = endpoint(target);
    ASSERT_OK(hosts_add(&arena, (sb_texts){&allowed, allowed != NULL}, &rules.allowed));
    ASSERT_OK(hosts_add(&arena, (sb_texts){&denied, denied != NULL}, &rules.denied));
    return hosts_judge(&rules, &parsed);
}

Test(hosts, only_a_literal_entry_opens_an_address_that_is_not_public)
{
    const char *local[] = {"0.0.0.0",
                           "10.0.0.1",
                           "100.64.0.0",
                           "100.127.255.255",
                           "127.0.0.1",
                           "127.9.9.9",
                           "168.63.129.16",
                           "169.254.169.254",
                           "172.16.0.0",
                           "172.31.255.255",
                           "192.0.0.192",
                           "192.168.1.1",
                           "224.0.0.1",
                           "255.255.255.255",
                           "[::]",
                           "[::1]",
                           "[::127.0.0.1]",
                           "[::ffff:10.0.0.1]",
                           "[64:ff9b::a9fe:a9fe]",
                           "[64:ff9b:1::1]",
                           "[2002:c0a8:101::]",
                           "[2001::1]",
                           "[fc00::1]",
                           "[fd00:ec2::254]",
                           "[fe80::1]",
                           "[ff02::1]",
                           "localhost"};
    const char *open[] = {"9.255.255.255",   "11.0.0.0",       "100.63.255.255",
                          "100.128.0.0",     "172.15.255.255", "172.32.0.0",
                          "223.255.255.255", "[2001:db8::1]",  "[64:ff9b::cb00:7107]"};
    for (size_t i = 0; i < SB_COUNT(local); i++) {
        const char *target = arena_format(&arena, "%s:80", local[i]);
        cr_expect_eq(judge("*", NULL, target), HOST_NOT_PUBLIC, "%s", target);
        cr_expect_eq(judge(arena_format(&arena, "%s:81", local[i]), NULL, target), HOST_NOT_PUBLIC, "%s",
                     target);
        cr_expect_eq(judge(target, NULL, target), HOST_ALLOWED, "%s", target);
        cr_expect_eq(judge(target, local[i], target), HOST_DENIED, "%s", target);
    }
    for (size_t i = 0; i < SB_COUNT(open); i++) {
        cr_expect_eq(judge("*", NULL, open[i]), HOST_ALLOWED, "%s", open[i]);
        cr_expect_eq(judge("example.test", NULL, open[i]), HOST_UNLISTED, "%s", open[i]);
    }
}

Test(hosts, an_address_has_one_meaning_however_it_is_spelled)
{
    cr_expect_eq(judge("*", "203.0.113.7", "[::FFFF:cb00:7107]:80"), HOST_DENIED);
    cr_expect_eq(judge("[0:0::1]:80", NULL, "localhost:80"), HOST_ALLOWED);
    cr_expect_eq(judge("localhost:80", NULL, "127.0.0.1:80"), HOST_ALLOWED);
    cr_expect_eq(judge("localhost:80", NULL, "127.0.0.2:80"), HOST_NOT_PUBLIC);
    cr_expect_eq(judge("127.0.0.1", "localhost", "127.0.0.1:80"), HOST_DENIED);
}

Test(hosts, an_entry_that_could_match_nothing_is_refused)
{
    const char *bad[] = {"",          ".",     "a..b",    ".a",        "a b",   "a:",
                         "a:0",       "a:080", "a:65536", "a:1:2",     "::1",   "[::1",
                         "[::1]a",    "[a]",   "[]",      "http://a",  "a/b",   "me@a",
                         "a*",        "*a",    "*.",      "*.*",       "a.*.b", "**",
                         "*.1.2.3.4", "[*]",   "1.2.3",   "1.2.3.256", "a.0x1", "b\303\274cher.test",
                         "10.0.0.0/8"};
    net_endpoint parsed;
    for (size_t i = 0; i < SB_COUNT(bad); i++)
        cr_expect_not_null(endpoint_parse_pattern(bad[i], &parsed), "%s", bad[i]);
    cr_expect_not_null(endpoint_parse(bytes_of("*.a"), &parsed));
    cr_expect_not_null(endpoint_parse((sb_bytes){(const uint8_t *)"a\0b", 3}, &parsed));
    cr_expect_not_null(endpoint_parse(bytes_of(arena_format(&arena, "a%063d.b", 0)), &parsed));
}

static bool is_exempt(const char *list, const char *target)
{
    const char *variables[] = {"https_proxy=proxy.test:3128", arena_format(&arena, "NO_PROXY=%s", list)};
    chain_settings settings = chain_read(&arena, (sb_texts){variables, SB_COUNT(variables)});
    net_endpoint parsed = endpoint(target);
    return !chain_choose(&settings, &parsed, true);
}

Test(hosts, no_proxy)
{
    cr_expect(is_exempt("*", "a.test:443") && is_exempt("b,A.test", "x.a.test:443"));
    cr_expect(is_exempt("*.a.test", "x.a.test:443") && is_exempt("a.test:443", "a.test:443"));
    cr_expect(is_exempt("10.0.0.0/9", "10.127.0.1:443") && is_exempt("fd00::/8", "[fd12::1]:443"));
    cr_expect(!is_exempt("", "a.test:443") && !is_exempt("a.test", "xa.test:443"));
    cr_expect(!is_exempt("a.test:80", "a.test:443") && !is_exempt("10.0.0.0/9", "10.128.0.1:443"));
}
