#include "host/core/listing.h"

#include "host/core/progress.h"

#include <inttypes.h>

enum { TRANSACTIONS_SHOWN = 10 };

typedef struct {
    sb_host *host;
    const sb_listing *listing;
    uint64_t count;
} lister;

static sb_error take_item(void *context, sb_message item)
{
    lister *self = context;
    const sb_listing *listing = self->listing;
    if (++self->count > listing->limit && listing->limit)
        return SB_OK;
    if (self->host->json)
        document_add(&self->host->document, NULL,
                     listing->convert ? listing->convert(item.body) : value_of_message(item));
    else
        listing->show(&self->host->out, item.body);
    return SB_OK;
}

sb_error listing_show(sb_host *host, const sb_listing *listing, uint64_t *count)
{
    SCOPED_GROUP group = {0};
    lister self = {host, listing, 0};
    progress_begin(&host->err, "Reading");
    SB_TRY(group_start(host, listing->workspace, listing->role, &group));
    document_open(&host->document, NULL, '[');
    SB_TRY(
        group_each(&group, listing->role, listing->request, SB_ALLOWED(listing->schema), take_item, &self));
    document_close(&host->document, ']');
    if (!self.count && !host->json)
        output_line(&host->err, STYLE_PLAIN, "%s", listing->when_empty);
    if (count)
        *count = self.count;
    return SB_OK;
}

static json_t *convert_transaction(const void *item)
{
    return value_of_message(SB_MESSAGE(&((const sb_transaction *)item)->info));
}

sb_error listing_show_transactions(sb_host *host, const char *workspace,
                                   void (*show)(sb_output *, const void *))
{
    uint64_t limit = host->json || host_flag(host, OPTION_ALL) ? 0 : TRANSACTIONS_SHOWN, count;
    SB_TRY(options_exclusive(&host->options, OPTION_LIMIT, OPTION_ALL));
    SB_TRY(option_count(&host->options, OPTION_LIMIT, &limit));
    // One more than is shown tells whether there are more.
    sb_find_transactions request = {.everywhere = !*workspace, .limit = limit ? limit + 1 : 0};
    sb_listing listing = {.workspace = workspace,
                          .role = ROLE_JOURNALD,
                          .request = SB_MESSAGE(&request),
                          .schema = transaction_schema,
                          .show = show,
                          .convert = convert_transaction,
                          .when_empty = "No transactions.",
                          .limit = limit};
    SB_TRY(listing_show(host, &listing, &count));
    if (limit && count > limit && !host->json)
        output_line(&host->err, STYLE_FAINT, "Only the newest %" PRIu64 "; --all shows the older ones too.",
                    limit);
    return SB_OK;
}
