#include "launcher/run/excerpt.h"

#include <string.h>

static void drop_middle(sb_excerpt *excerpt)
{
    sb_buffer *kept = &excerpt->kept;
    size_t head = excerpt->limit / 2, tail = excerpt->limit - head;
    if (kept->size <= excerpt->limit)
        return;
    memmove(kept->data + head, kept->data + kept->size - tail, tail);
    buffer_resize(kept, excerpt->limit);
}

// Letting the tail grow by half the limit first moves each byte at most once.
void excerpt_add(sb_excerpt *excerpt, sb_bytes bytes)
{
    if (!excerpt->limit)
        return;
    excerpt->total += bytes.size;
    buffer_add(&excerpt->kept, bytes.data, bytes.size);
    if (excerpt->kept.size > excerpt->limit + excerpt->limit / 2)
        drop_middle(excerpt);
}

sb_kept_output excerpt_finish(sb_excerpt *excerpt)
{
    drop_middle(excerpt);
    uint64_t dropped = excerpt->total - excerpt->kept.size;
    return (sb_kept_output){buffer_bytes(&excerpt->kept), dropped, dropped ? excerpt->limit / 2 : 0};
}
