#include "common/review/renames.h"

#include "common/base/text.h"
#include "common/git/layout.h"
#include "common/paths/path.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#define COMPARED_MAX (512 * SB_MIB)
#define LOADED_MAX (32 * SB_MIB)

enum { PIECE_SIZE = 32 * 1024, PAIRS_MAX = 40000, STEPS_MAX = 20 * 1000 * 1000, SIMILARITY_MIN = 50 };

typedef struct {
    const sb_change *change;
    review_note *note;
    uint64_t size;
    uint64_t hash; // of its first piece, if some file on the other side has its size
    // For each line: its hash above, and its size in the lowest bits. In order.
    SB_LIST(uint64_t) lines;
    bool loaded;
} candidate;

typedef SB_LIST(candidate) candidates;

typedef struct {
    sb_arena arena;
    draft_files *files;
    candidates gone, made;
    uint64_t compared, loaded, steps;
} search;

typedef int (*ordering)(const void *a, const void *b);

#define SIZE_BITS ((uint64_t)0x1fffff)
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int by_number(const void *a, const void *b)
{
    return ORDER(*(const uint64_t *)a, *(const uint64_t *)b);
}

static int by_size(const void *a, const void *b)
{
    return ORDER(((const candidate *)a)->size, ((const candidate *)b)->size);
}

static int by_content(const void *a, const void *b)
{
    return by_size(a, b) ? by_size(a, b) : ORDER(((const candidate *)a)->hash, ((const candidate *)b)->hash);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(path_name(((const candidate *)a)->change->path),
                  path_name(((const candidate *)b)->change->path));
}

static int by_content_and_name(const void *a, const void *b)
{
    return by_content(a, b) ? by_content(a, b) : by_name(a, b);
}

// What an ordering calls equal stays in tree order, so that two copies of a tree pair up as they lie.
static _Thread_local ordering sorting;

static int by_sorting_then_path(const void *a, const void *b)
{
    int order = sorting(a, b);
    return order ? order : ORDER(((const candidate *)a)->change, ((const candidate *)b)->change);
}

static void sort_unpaired(candidates *list, ordering order)
{
    size_t kept = 0;
    SB_EACH(each, *list)
        if (!each->note->partner)
            list->items[kept++] = *each;
    list->count = kept;
    sorting = order;
    qsort(list->items, list->count, sizeof(candidate), by_sorting_then_path);
}

static bool open_side(search *self, const candidate *side, os_file *file, uint64_t *start)
{
    *start = 0;
    return !(side->change->after.kind == OS_ABSENT ? draft_open_old(self->files, side->change, file, start)
                                                   : draft_open_new(self->files, side->change, file));
}

static bool read_piece(os_file file, uint64_t offset, uint8_t *into, size_t size)
{
    size_t got;
    return !os_read_at(file, offset, into, size, &got) && got == size;
}

static void hash_those_of_a_size_in(search *self, candidates list, candidates others)
{
    SB_SCOPED_ARENA arena = {0};
    uint64_t *sizes = SB_NEW(&arena, uint64_t, others.count), start;
    uint8_t piece[PIECE_SIZE];
    for (size_t i = 0; i < others.count; i++)
        sizes[i] = others.items[i].size;
    qsort(sizes, others.count, sizeof *sizes, by_number);
    SB_EACH(each, list) {
        OS_SCOPED os_file file = OS_NONE;
        size_t size = (size_t)SB_MIN(each->size, sizeof piece);
        if (bsearch(&each->size, sizes, others.count, sizeof *sizes, by_number) &&
            open_side(self, each, &file, &start) && read_piece(file, start, piece, size))
            each->hash = XXH3_64bits(piece, size);
    }
}

static unsigned score_if_equal(search *self, candidate *gone, candidate *made)
{
    OS_SCOPED os_file old = OS_NONE, new = OS_NONE;
    uint8_t one[PIECE_SIZE], other[PIECE_SIZE];
    uint64_t start, zero;
    if (gone->size > COMPARED_MAX - self->compared || !open_side(self, gone, &old, &start) ||
        !open_side(self, made, &new, &zero))
        return 0;
    self->compared += gone->size;
    for (uint64_t at = 0; at < gone->size; at += PIECE_SIZE) {
        size_t size = (size_t)SB_MIN(gone->size - at, PIECE_SIZE);
        if (!read_piece(old, start + at, one, size) || !read_piece(new, at, other, size) ||
            memcmp(one, other, size) != 0)
            return 0;
    }
    return 100;
}

static void load_lines(search *self, candidate *side)
{
    SB_SCOPED_BUFFER text = {0};
    if (side->loaded || side->size > DRAFT_BASELINE_MAX || self->loaded > LOADED_MAX)
        return;
    side->loaded = true;
    self->loaded += side->size;
    if (draft_load(self->files, side->change, side->change->after.kind == OS_ABSENT, &text) ||
        text_is_binary(buffer_bytes(&text)))
        return;
    for (size_t at = 0, size; at < text.size; at += size) {
        const uint8_t *line = text.data + at, *end = memchr(line, '\n', text.size - at);
        size = end ? (size_t)(end - line) + 1 : text.size - at;
        SB_PUSH(&self->arena, &side->lines, (XXH3_64bits(line, size) & ~SIZE_BITS) | size);
    }
    self->loaded += side->lines.count * sizeof(uint64_t);
    if (side->lines.count)
        qsort(side->lines.items, side->lines.count, sizeof(uint64_t), by_number);
}

// The share of the larger text that is in lines which both have.
static unsigned score_if_similar(search *self, candidate *gone, candidate *made)
{
    uint64_t larger = SB_MAX(gone->size, made->size), shared = 0;
    if (SB_MIN(gone->size, made->size) * 100 < larger * SIMILARITY_MIN || self->steps > STEPS_MAX)
        return 0;
    load_lines(self, gone);
    load_lines(self, made);
    self->steps += gone->lines.count + made->lines.count;
    for (size_t i = 0, j = 0; i < gone->lines.count && j < made->lines.count;) {
        uint64_t one = gone->lines.items[i], other = made->lines.items[j];
        shared += one == other ? one & SIZE_BITS : 0;
        i += one <= other;
        j += other <= one;
    }
    unsigned score = (unsigned)SB_MIN(shared * 100 / larger, 99);
    return score >= SIMILARITY_MIN ? score : 0;
}

static void pair(candidate *gone, candidate *made, unsigned score)
{
    if (!score || gone->note->partner || made->note->partner)
        return;
    gone->note->partner = made->change;
    made->note->partner = gone->change;
    gone->note->similarity = made->note->similarity = score;
}

static void pair_equals(search *self, ordering order, unsigned (*score)(search *, candidate *, candidate *))
{
    sort_unpaired(&self->gone, order);
    sort_unpaired(&self->made, order);
    for (size_t i = 0, j = 0; i < self->gone.count && j < self->made.count;) {
        candidate *gone = &self->gone.items[i], *made = &self->made.items[j];
        int side = order(gone, made);
        if (side == 0)
            pair(gone, made, score(self, gone, made));
        i += side <= 0;
        j += side >= 0;
    }
}

// The best first. A match is its distance from 100 per cent, then its place among all pairs.
static void pair_any(search *self)
{
    sort_unpaired(&self->gone, by_name);
    sort_unpaired(&self->made, by_name);
    uint64_t width = self->made.count, count = self->gone.count * width;
    SB_LIST(uint64_t) matches = {0};
    for (uint64_t i = 0; count <= PAIRS_MAX && i < count; i++) {
        unsigned score = score_if_similar(self, &self->gone.items[i / width], &self->made.items[i % width]);
        if (score)
            SB_PUSH(&self->arena, &matches, (uint64_t)(100 - score) << 32 | i);
    }
    if (matches.count)
        qsort(matches.items, matches.count, sizeof(uint64_t), by_number);
    SB_EACH(match, matches)
        pair(&self->gone.items[(uint32_t)*match / width], &self->made.items[(uint32_t)*match % width],
             100 - (unsigned)(*match >> 32));
}

// A held file's content has to be seen, wherever it came from.
static bool may_be_renamed(const sb_change *change)
{
    return !change->held && !change->hidden && !change->denied && !change->ignored && !change->stale &&
           !git_inner_path(change->path);
}

static void gather(search *self, change_list changes, review_note *notes, bool gone)
{
    SB_EACH(change, changes) {
        const sb_file_state *file = gone ? &change->before : &change->after,
                            *none = gone ? &change->after : &change->before;
        if (file->kind == OS_FILE && file->size && none->kind == OS_ABSENT && may_be_renamed(change))
            SB_PUSH(&self->arena, gone ? &self->gone : &self->made,
                    (candidate){change, &notes[change - changes.items], file->size});
    }
}

void renames_find(draft_files *files, change_list changes, review_note *notes)
{
    search self = {.files = files};
    gather(&self, changes, notes, true);
    if (self.gone.count)
        gather(&self, changes, notes, false);
    if (self.made.count) {
        hash_those_of_a_size_in(&self, self.gone, self.made);
        hash_those_of_a_size_in(&self, self.made, self.gone);
        pair_equals(&self, by_content_and_name, score_if_equal);
        pair_equals(&self, by_content, score_if_equal);
        pair_equals(&self, by_name, score_if_similar);
        pair_any(&self);
    }
    arena_release(&self.arena);
}
