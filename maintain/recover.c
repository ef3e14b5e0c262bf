// `maintain recover`: an fswriter for each workspace that has an unsettled transaction.
#include "maintain/subcommands.h"

#include "common/base/text.h"
#include "common/store/site.h"
#include "host/core/group.h"
#include "host/core/progress.h"
#include "host/core/show.h"

typedef struct {
    sb_transaction_info info;
    sb_outcome outcome; // has no transaction if the fswriter found nothing to do
    sb_error failure;
} patient;

typedef SB_LIST(patient) patient_list;

static SB_RESULT list_unsettled(sb_group *journal, patient_list *found)
{
    sb_arena *arena = &journal->host->arena;
    sb_find_transactions request = {.everywhere = true, .unsettled = true};
    SB_TRY(group_request(journal, ROLE_JOURNALD, SB_MESSAGE(&request)));
    for (sb_message item;;) {
        SB_TRY(group_next(journal, ROLE_JOURNALD, arena, SB_ALLOWED(transaction_schema), &item));
        if (!item.schema)
            return SB_OK;
        SB_PUSH(arena, found, (patient){.info = ((const sb_transaction *)item.body)->info});
    }
}

// A history that cannot be read is reported last, and keeps no other workspace waiting.
static SB_RESULT find_unsettled(sb_group *journal, patient_list *found, sb_error *unreadable)
{
    *unreadable = list_unsettled(journal, found);
    return error_unless(error_unless(*unreadable, SB_DAMAGED), SB_NEWER_FORMAT);
}

static bool is_workspace_of(sb_host *host, const char *path, const sb_transaction_info *info)
{
    OS_SCOPED os_dir dir = OS_NONE;
    const char *id;
    return *path && !os_open_root(path, &dir) && !site_identify(&host->arena, dir, &id) &&
           text_equal(id, info->workspace_id);
}

static SB_RESULT say_to_find_it(sb_error error)
{
    return error_remedy(error,
                        "If the directory was moved, run recover again with --workspace and its new path.");
}

static SB_RESULT recover_one(sb_host *host, patient *self)
{
    SCOPED_GROUP group = {0};
    if (is_workspace_of(host, host->workspace, &self->info))
        self->info.workspace = host->workspace;
    SB_TRY(group_start(host, self->info.workspace, ROLE_FSWRITER, &group));
    SB_TRY(group_request(&group, ROLE_FSWRITER,
                         SB_MESSAGE(&(sb_recover){host_flag(host, OPTION_KEEP_CURRENT)})));
    for (sb_message item;;) {
        sb_error error = group_next(&group, ROLE_FSWRITER, &host->arena, SB_ALLOWED(outcome_schema), &item);
        if (error || !item.schema)
            return error_is(error, SB_WORKSPACE) ? say_to_find_it(error) : error;
        self->outcome = *(const sb_outcome *)item.body;
    }
}

// Another directory at the same path has nothing to recover, so its fswriter saw no reason to fail.
// Transactions that began in the meantime are someone's live commits.
static SB_RESULT check_afterwards(sb_group *journal, patient_list patients)
{
    patient_list left = {0};
    SB_TRY(find_unsettled(journal, &left, &(sb_error){SB_OK}));
    SB_EACH(each, patients)
        SB_EACH(still, left)
            if (!each->failure && still->info.state == STATE_RECOVERY_REQUIRED &&
                text_equal(each->info.id, still->info.id))
                each->failure = say_to_find_it(
                    error_new(SB_WORKSPACE_REPLACED, "%s is no longer its directory", each->info.workspace));
    return SB_OK;
}

static void document_patients(sb_buffer *document, patient_list patients)
{
    document_open(document, NULL, '{');
    document_open(document, "recovered", '[');
    SB_EACH(each, patients)
        if (!each->failure && each->outcome.transaction)
            document_add(document, NULL, value_of_message(SB_MESSAGE(&each->outcome)));
    document_close(document, ']');
    document_open(document, "failed", '[');
    SB_EACH(each, patients)
        if (each->failure)
            document_add(document, NULL,
                         json_pack("{so so so}", "transaction", value_of_id(each->info.id), "workspace",
                                   value_of_id(each->info.workspace), "error",
                                   value_of_error(each->failure)));
    document_close(document, ']');
    document_close(document, '}');
}

static void show_recovered(sb_output *out, const patient *self)
{
    if (!self->outcome.transaction) {
        output_line(out, STYLE_PLAIN, "Transaction %s was settled in the meantime.", self->info.id);
        return;
    }
    output_line(out, STYLE_GOOD, "Recovered transaction %s in %s: it is %s.", self->outcome.transaction,
                self->info.workspace, state_names[self->outcome.state]);
    show_notes(out, self->outcome.notes);
}

// Whatever the cause, the transaction still needs recovery. The cause's own remedy is the useful one.
static SB_RESULT unrecovered(const patient *self)
{
    if (self->failure->code == SB_RECOVERY_REQUIRED)
        return self->failure;
    const char *remedy = self->failure->remedy;
    return error_remedy(
        error_wrap(self->failure, SB_RECOVERY_REQUIRED, "transaction %s is not recovered", self->info.id),
        "%s", remedy);
}

// The last failure is the subcommand's own, and is shown as such.
static SB_RESULT tell(sb_host *host, patient_list patients, sb_error unreadable)
{
    document_patients(&host->document, patients);
    host->document_stays = true;
    if (!patients.count && !unreadable && !host->json)
        output_line(&host->out, STYLE_PLAIN, "Nothing to recover.");
    sb_error last = unreadable;
    SB_EACH(each, patients) {
        if (!each->failure && !host->json)
            show_recovered(&host->out, each);
        if (each->failure && last && !host->json)
            show_error(&host->err, "maintain", last);
        last = each->failure ? unrecovered(each) : last;
    }
    return last;
}

sb_error maintain_recover(sb_host *host)
{
    SCOPED_GROUP journal = {0};
    patient_list patients = {0};
    sb_error unreadable;
    progress_begin(&host->err, "Recovering");
    SB_TRY(group_start(host, "", ROLE_JOURNALD, &journal));
    SB_TRY(find_unsettled(&journal, &patients, &unreadable));
    os_defer_signals();
    SB_EACH(each, patients)
        each->failure = recover_one(host, each);
    if (patients.count)
        SB_TRY(check_afterwards(&journal, patients));
    return tell(host, patients, unreadable);
}
