#include "fsreader/patch.h"

#include "fsreader/binary_patch.h"
#include "fsreader/blob_id.h"
#include "fsreader/patch_content.h"
#include "fsreader/patch_name.h"
#include "fsreader/text_patch.h"

#include <string.h>

enum { MODE_TYPE = 0170000, SHORT_ID_DIGITS = 7 };

// What follows one `diff --git` line.
typedef struct {
    sb_arena *arena;
    patch_output *out;
    const char *old_name, *new_name;
    patch_content content;
} section;

static void add_header(const section *part, const patch_file *file)
{
    sb_buffer *out = part->out->pending;
    unsigned old = part->content.before.mode, new = part->content.after.mode;
    buffer_format(out, "diff --git %s %s\n", part->old_name, part->new_name);
    if (!old)
        buffer_format(out, "new file mode %06o\n", new);
    else if (!new)
        buffer_format(out, "deleted file mode %06o\n", old);
    else if (old != new)
        buffer_format(out, "old mode %06o\nnew mode %06o\n", old, new);
    if (file->old_path)
        buffer_format(out, "similarity index %u%%\nrename from %s\nrename to %s\n", file->similarity,
                      patch_name(part->arena, "", file->old_path), patch_name(part->arena, "", file->path));
}

static SB_RESULT add_index(const section *part, int digits)
{
    const patch_side *before = &part->content.before, *after = &part->content.after;
    const char *old, *new;
    SB_TRY(blob_id(part->arena, before, &old));
    SB_TRY(blob_id(part->arena, after, &new));
    const char *mode = before->mode == after->mode ? arena_format(part->arena, " %06o", after->mode) : "";
    buffer_format(part->out->pending, "index %.*s..%.*s%s\n", digits, old, digits, new, mode);
    return SB_OK;
}

static const char *label(const patch_side *side, const char *name)
{
    return side->mode ? name : "/dev/null";
}

static void add_label(sb_buffer *out, const char *marker, const char *name)
{
    // Without the tab, what follows a space could be taken for a timestamp.
    buffer_format(out, "%s %s%s\n", marker, name, strchr(name, ' ') ? "\t" : "");
}

static SB_RESULT write_text(const section *part)
{
    SB_TRY(add_index(part, SHORT_ID_DIGITS));
    add_label(part->out->pending, "---", label(&part->content.before, part->old_name));
    add_label(part->out->pending, "+++", label(&part->content.after, part->new_name));
    return text_patch_write(part->out, part->content.before_lines, part->content.after_lines);
}

static SB_RESULT write_binary(const section *part, bool brief)
{
    const patch_side *before = &part->content.before, *after = &part->content.after;
    if (brief) {
        // No index line: it would take reading both files to their ends.
        buffer_format(part->out->pending, "Binary files %s and %s differ\n", label(before, part->old_name),
                      label(after, part->new_name));
        return SB_OK;
    }
    SB_TRY(add_index(part, BLOB_ID_DIGITS));
    return binary_patch_write(part->out, before, after);
}

static SB_RESULT write_section(patch_output *out, const patch_file *file, patch_side before, patch_side after)
{
    SB_SCOPED_ARENA arena = {0};
    section part = {.arena = &arena,
                    .out = out,
                    .old_name = patch_name(&arena, "a/", file->old_path ? file->old_path : file->path),
                    .new_name = patch_name(&arena, "b/", file->path)};
    SB_TRY(patch_content_read(&arena, before, after, &part.content));
    if (part.content.kind == CONTENT_SAME && before.mode == after.mode && !file->old_path)
        return SB_OK;
    add_header(&part, file);
    if (part.content.kind == CONTENT_SAME)
        return before.mode && after.mode ? SB_OK : add_index(&part, SHORT_ID_DIGITS);
    return part.content.kind == CONTENT_TEXT ? write_text(&part) : write_binary(&part, file->brief_binary);
}

sb_error patch_write(const patch_file *file, patch_sink sink, void *context)
{
    SB_SCOPED_BUFFER pending = {0};
    patch_output out = {sink, context, &pending};
    const patch_side nothing = {0};
    patch_side before = file->before.mode ? file->before : nothing;
    patch_side after = file->after.mode ? file->after : nothing;
    if (before.mode && after.mode && (before.mode & MODE_TYPE) != (after.mode & MODE_TYPE)) {
        SB_TRY(write_section(&out, file, before, nothing));
        before = nothing;
    }
    SB_TRY(write_section(&out, file, before, after));
    return patch_output_finish(&out);
}
