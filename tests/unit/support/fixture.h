// What most unit tests need: an arena, a directory of their own, and assertions on errors.
#pragma once

#include "common/os/file.h"

#include <criterion/criterion.h>

// Each test of the suite starts in an empty directory, so that relative paths name its own files.
#define FIXTURE_SUITE(name) TestSuite(name, .init = fixture_begin, .fini = fixture_end)

extern sb_arena fixture_arena;
extern const char *fixture_path; // real and absolute
extern os_dir fixture_dir;

void fixture_begin(void);
void fixture_end(void);
// Makes permissions count for the rest of the test, even when root runs it.
void fixture_drop_root(void);

// Each of these creates missing parents.
void fixture_mkdir(const char *path);
void fixture_write(const char *path, const char *text);
void fixture_write_bytes(const char *path, sb_bytes content);

const char *fixture_absolute(const char *path);
sb_bytes fixture_read_bytes(const char *path);
const char *fixture_read(const char *path);
os_status fixture_status(const char *path);
// The handle is closed when the test ends.
os_handle fixture_open(const char *path);
size_t fixture_open_handles(void);
const char *fixture_repeat(const char *text, size_t times);
// A number below `limit`, from the same sequence in every run.
uint64_t fixture_random(uint64_t limit);

void fixture_assert_ok(sb_error error, const char *file, int line);
sb_error fixture_assert_fails(sb_error error, sb_code code, const char *words, const char *file, int line);

#define ASSERT_OK(...) fixture_assert_ok((__VA_ARGS__), __FILE__, __LINE__)
// Both give the failure.
#define ASSERT_FAILS(code, ...) fixture_assert_fails((__VA_ARGS__), code, "", __FILE__, __LINE__)
#define ASSERT_FAILS_SAYING(code, words, ...) \
    fixture_assert_fails((__VA_ARGS__), code, words, __FILE__, __LINE__)

// A string literal that may hold NULs.
#define LITERAL_BYTES(literal) ((sb_bytes){(const uint8_t *)(literal), sizeof(literal) - 1})
#define TEXTS_OF(...) \
    ((sb_texts){(const char *[]){__VA_ARGS__}, SB_COUNT(((const char *[]){__VA_ARGS__})), 0})
