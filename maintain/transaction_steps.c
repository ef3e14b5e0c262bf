// Guarantees 5 to 8.
#include "maintain/steps.h"

#include "common/base/digest.h"
#include "common/base/text.h"
#include "common/paths/path.h"
#include "host/core/writing.h"
#include "maintain/probe.h"

#define EDIT "edited in the meantime\n"

static SB_RESULT draft_two_updates(sb_trial *trial, const char *first, const char *second,
                                   sb_commit_draft *request)
{
    SCOPED_RUN run = {"write", {first, second}};
    SB_TRY(trial_write(trial_inside(trial, first), TRIAL_TEXT));
    SB_TRY(trial_write(trial_inside(trial, second), TRIAL_TEXT));
    SB_TRY(trial_perform(trial, &run));
    *request = (sb_commit_draft){.draft = run.draft.id, .revision = run.draft.revision};
    return trial_require(run.draft.changes == 2, "what a run wrote is not in its draft");
}

static SB_RESULT expect_files(sb_trial *trial, const char *first, const char *first_text, const char *second,
                              const char *second_text, const char *otherwise)
{
    return trial_require(trial_holds(trial_inside(trial, first), first_text) &&
                             trial_holds(trial_inside(trial, second), second_text),
                         otherwise);
}

// Any other failure is passed on: it says more than that the expected one did not come.
static SB_RESULT expect_refusal(sb_trial *trial, sb_message request, sb_code code, const char *otherwise)
{
    sb_outcome outcome;
    sb_error error = writing_request(trial->host, request, &outcome);
    return error ? error_unless(error, code) : trial_require(false, otherwise);
}

static SB_RESULT offer_to_another_directory(sb_trial *trial, const sb_commit_draft *request)
{
    OS_SCOPED os_dir root = OS_NONE;
    const char *name = path_name(trial->host->workspace);
    SB_TRY(os_open_root(trial->root, &root));
    SB_TRY(os_make_private_root(trial_outside(trial, "other")));
    SB_TRY(os_exchange(root, name, root, "other"));
    SB_TRY(error_unless(expect_refusal(trial, SB_MESSAGE(request), SB_WORKSPACE_REPLACED,
                                       "a draft was committed to another directory at the same path"),
                        SB_NO_DRAFT));
    return os_exchange(root, name, root, "other");
}

sb_error step_commit(sb_trial *trial)
{
    sb_commit_draft request;
    sb_outcome outcome;
    SB_TRY(draft_two_updates(trial, "a", "b", &request));
    sb_commit_draft unreviewed = {.draft = request.draft, .revision = id_new(&trial->host->arena)};
    SB_TRY(expect_refusal(trial, SB_MESSAGE(&unreviewed), SB_STALE_APPROVAL,
                          "a revision was committed that had not been approved"));
    SB_TRY(offer_to_another_directory(trial, &request));
    SB_TRY(writing_request(trial->host, SB_MESSAGE(&request), &outcome));
    trial->transaction = outcome.transaction;
    return expect_files(trial, "a", PROBE_TEXT, "b", PROBE_TEXT, "a commit did not apply its draft");
}

sb_error step_conflict(sb_trial *trial)
{
    sb_commit_draft request;
    SB_TRY(draft_two_updates(trial, "c", "d", &request));
    SB_TRY(trial_write(trial_inside(trial, "d"), EDIT));
    SB_TRY(expect_refusal(trial, SB_MESSAGE(&request), SB_CONFLICT, "a commit overwrote an edit"));
    return expect_files(trial, "c", TRIAL_TEXT, "d", EDIT, "a refused commit changed the workspace");
}

sb_error step_undo(sb_trial *trial)
{
    sb_undo request = {trial->transaction};
    sb_outcome outcome;
    SB_TRY(trial_write(trial_inside(trial, "b"), EDIT));
    SB_TRY(expect_refusal(trial, SB_MESSAGE(&request), SB_CONFLICT, "an undo overwrote an edit"));
    SB_TRY(expect_files(trial, "a", PROBE_TEXT, "b", EDIT, "a refused undo changed the workspace"));
    SB_TRY(trial_write(trial_inside(trial, "b"), PROBE_TEXT));
    SB_TRY(writing_request(trial->host, SB_MESSAGE(&request), &outcome));
    return expect_files(trial, "a", TRIAL_TEXT, "b", TRIAL_TEXT, "an undo did not restore the files");
}

typedef struct {
    const sb_trial *trial;
    bool has_timeout;
    bool has_undo;
    bool damaged;
} journal_search;

static sb_error take_record(void *context, sb_message item)
{
    journal_search *search = context;
    const sb_run_info *run = SB_AS(run_info, item);
    const sb_transaction *transaction = SB_AS(transaction, item);
    search->has_timeout |=
        run && text_equal(run->run_id, search->trial->timed_out_run) && text_equal(run->state, "timed-out");
    search->has_undo |= transaction && transaction->info.state == STATE_UNDONE;
    search->damaged |= SB_AS(finding, item) != NULL;
    return SB_OK;
}

// This journald is a new process, so what it answers was on record.
sb_error step_journal(sb_trial *trial)
{
    SCOPED_GROUP group = {0};
    journal_search search = {trial};
    const sb_message requests[] = {SB_MESSAGE(&(sb_list_runs){}),
                                   SB_MESSAGE(&(sb_find_transactions){.id = trial->transaction}),
                                   SB_MESSAGE(&(sb_verify){})};
    SB_TRY(group_start(trial->host, trial->host->workspace, ROLE_JOURNALD, &group));
    for (size_t i = 0; i < SB_COUNT(requests); i++)
        SB_TRY(group_each(&group, ROLE_JOURNALD, requests[i],
                          SB_ALLOWED(run_info_schema, transaction_schema, finding_schema), take_record,
                          &search));
    SB_TRY(trial_require(search.has_timeout, "the journal lacks the run that timed out"));
    SB_TRY(trial_require(search.has_undo, "the journal lacks the transaction that was undone"));
    return trial_require(!search.damaged, "the journal is damaged");
}
