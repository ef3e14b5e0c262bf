// `maintain verify` and `cleanup`: the roles answer both with findings.
#include "maintain/subcommands.h"

#include "common/base/text.h"
#include "common/paths/path.h"
#include "common/store/caches.h"
#include "common/store/copies.h"
#include "common/store/site.h"
#include "host/core/group.h"
#include "host/core/progress.h"
#include "maintain/machine.h"

typedef struct {
    sb_host *host;
    const char *verdict;
    sb_style style;
    size_t count;
} findings;

static sb_error take_finding(void *context, sb_message item)
{
    findings *self = context;
    const sb_finding *finding = item.body;
    self->count++;
    if (self->host->json) {
        document_add(&self->host->document, NULL, value_of_message(item));
        return SB_OK;
    }
    output_text(&self->host->out, self->style, "%s ", self->verdict);
    output_line(&self->host->out, STYLE_PLAIN, "%s %s%s%s", finding->what, finding->name,
                *finding->reason ? ": " : "", finding->reason);
    return SB_OK;
}

static SB_RESULT gather(sb_group *group, sb_role role, sb_message request, findings *found)
{
    return group_each(group, role, request, SB_ALLOWED(finding_schema), take_finding, found);
}

static SB_RESULT verify(sb_host *host, findings *found)
{
    SCOPED_GROUP group = {0};
    progress_begin(&host->err, "Verifying");
    SB_TRY(group_start(host, "", ROLE_FSWRITER, &group));
    SB_TRY(gather(&group, ROLE_JOURNALD, SB_MESSAGE(&(sb_verify){}), found));
    return gather(&group, ROLE_FSWRITER, SB_MESSAGE(&(sb_verify){}), found);
}

// Damage to the journal can stop the second half, and what was found by then still has to be told.
sb_error maintain_verify(sb_host *host)
{
    findings found = {host, "damaged", STYLE_BAD, 0};
    document_open(&host->document, NULL, '{');
    document_open(&host->document, "findings", '[');
    sb_error error = verify(host, &found);
    document_close(&host->document, ']');
    document_add(&host->document, "ok", json_boolean(!error && !found.count));
    document_close(&host->document, '}');
    host->document_stays = true;
    if (error && error != host->out.failure)
        return error;
    if (found.count)
        return error_new(SB_DAMAGED, "the state root is damaged in %zu place%s", found.count,
                         text_plural(found.count));
    if (!host->json)
        output_line(&host->out, STYLE_GOOD, "The journal and the undo copies are intact.");
    return SB_OK;
}

static SB_RESULT expire_caches(sb_host *host, bool dry_run, findings *found)
{
    OS_SCOPED os_dir cache = OS_NONE;
    sb_texts names = {0};
    if (os_open_root(path_join(&host->arena, host->state_root, AREA_CACHE), &cache))
        return SB_OK;
    SB_TRY(caches_expire(&host->arena, cache, dry_run, &names));
    SB_EACH(name, names)
        SB_TRY(take_finding(found, SB_MESSAGE(&(sb_finding){"cache", *name, "it is too old"})));
    expired_copies copies = {0};
    SB_TRY(copies_expire(&host->arena, cache, dry_run, &copies));
    SB_EACH(copy, copies)
        SB_TRY(take_finding(found, SB_MESSAGE(&(sb_finding){"cache", copy->place, copy->reason})));
    return SB_OK;
}

static sb_error take_lease(void *found, const char *run_id)
{
    return take_finding(found, SB_MESSAGE(&(sb_finding){"lease", run_id, "its launcher is dead"}));
}

sb_error maintain_cleanup(sb_host *host)
{
    SCOPED_GROUP group = {0};
    sb_clean_up request = {.dry_run = host_flag(host, OPTION_DRY_RUN)};
    findings found = {host, request.dry_run ? "would remove" : "removed", STYLE_WARNING, 0};
    SB_TRY(host_read_policy(host, &request.policy));
    progress_begin(&host->err, "Cleaning up");
    SB_TRY(group_start(host, "", ROLE_FSWRITER, &group));
    document_open(&host->document, NULL, '{');
    document_add(&host->document, "dryRun", json_boolean(request.dry_run));
    document_open(&host->document, "removed", '[');
    sb_error lease_error = machine_end_dead_leases(host->state_root, request.dry_run, take_lease, &found);
    sb_error error = gather(&group, ROLE_FSWRITER, SB_MESSAGE(&request), &found);
    sb_error cache_error = expire_caches(host, request.dry_run, &found);
    document_close(&host->document, ']');
    document_close(&host->document, '}');
    host->document_stays = true;
    SB_TRY(error);
    SB_TRY(lease_error);
    SB_TRY(cache_error);
    if (!found.count && !host->json)
        output_line(&host->out, STYLE_PLAIN, "Nothing to remove.");
    return SB_OK;
}
