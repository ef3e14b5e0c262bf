#include "launcher/draft/heard_names.h"

#include "common/base/text.h"

#include <string.h>

void heard_add(heard_names *heard, int watch, const char *name)
{
    size_t length = strlen(name);
    if (!length || length > HEARD_NAME_MAX)
        heard->count = HEARD_MAX + 1;
    if (heard->count > HEARD_MAX)
        return;
    for (size_t i = 0; i < heard->count; i++)
        if (heard->items[i].watch == watch && text_equal(heard->items[i].name, name))
            return;
    if (heard->count < HEARD_MAX) {
        heard->items[heard->count].watch = watch;
        memcpy(heard->items[heard->count].name, name, length + 1);
    }
    heard->count++;
}

static bool is_absent(const sb_survey *survey, int watch, const char *name)
{
    SB_EACH(dir, survey->dirs)
        if ((*dir)->watch == watch)
            return !(*dir)->listing->unreadable && !survey_find(*dir, name);
    return false;
}

static size_t count_entries(const sb_survey *survey)
{
    size_t count = 0;
    SB_EACH(dir, survey->dirs)
        count += (*dir)->listing->count;
    return count;
}

// A name that goes during a walk is reported after it, and by then neither survey has it.
bool heard_only_in_passing(const heard_names *heard, const sb_survey *before, const sb_survey *now)
{
    bool passing = heard->count <= HEARD_MAX && count_entries(before) == count_entries(now);
    for (size_t i = 0; passing && i < heard->count; i++)
        passing = is_absent(before, heard->items[i].watch, heard->items[i].name) &&
                  is_absent(now, heard->items[i].watch, heard->items[i].name);
    return passing;
}
