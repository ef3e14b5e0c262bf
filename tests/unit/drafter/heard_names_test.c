#include "tests/unit/drafter/rig.h"

#include <unistd.h>

RIG_SUITE(heard_names);

// A walk may find a removal whose report comes only after it. To the next walk, that name is in passing too.
Test(heard_names, a_removal_that_is_not_yet_reported_is_a_change)
{
    heard_names none = {0};
    fixture_write("w/d/f", "");
    sb_survey before = survey_share(&rig_start("{}")->survey);
    cr_expect(heard_only_in_passing(&none, &before, &rig_start("{}")->survey));
    cr_assert_eq(unlink("w/d/f"), 0);
    cr_expect_not(heard_only_in_passing(&none, &before, &rig_start("{}")->survey));
    survey_release(&before);
}
