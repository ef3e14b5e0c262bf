#include "egress/linux/gate.h"

#include "common/base/text.h"
#include "common/wire/serve.h"
#include "egress/linux/turns.h"

#include <stdatomic.h>

// A command must not be able to bury the person in either.
enum { QUESTIONS_MAX = 64, DENIALS_MAX = 64 };

typedef struct {
    net_endpoint target;
    bool answered, allowed;
} question;

static gate_settings settings;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t answered = PTHREAD_COND_INITIALIZER;
static sb_arena lasting, of_rules;
static sb_channel *host;
static host_rules rules;
static question questions[QUESTIONS_MAX];
static size_t question_count;
static bool asking;
static SB_LIST(sb_denial) denials;
static uint64_t admitted;

static pthread_mutex_t journal_lock = PTHREAD_MUTEX_INITIALIZER;
static sb_channel journal;
static uint64_t recorded;
static _Atomic(sb_error) journal_failure;

const gate_settings *gate(void)
{
    return &settings;
}

sb_error gate_open(sb_channel *to_host, const sb_open_network *order)
{
    if (host)
        return error_new(SB_USAGE, "egress serves one run");
    host = to_host;
    SB_TRY(message_copy(&lasting, SB_MESSAGE(order), &settings.order));
    settings.chain = chain_read(&lasting, settings.order.proxy_variables);
    settings.timeout = (int64_t)order->plan.timeout_ms * SB_MILLISECOND;
    asking = order->plan.asks;
    journal = serve_journal_channel();
    SB_TRY(gate_revise(&order->plan.rules));
    return SB_TELL(&journal, &order->run);
}

sb_error gate_revise(const sb_network_rules *revised)
{
    HOLDING(&lock);
    arena_release(&of_rules);
    rules = (host_rules){0};
    SB_TRY(hosts_add(&of_rules, revised->denied, &rules.denied));
    SB_TRY(hosts_add(&of_rules, revised->allowed, &rules.allowed));
    return hosts_add(&of_rules, settings.order.plan.granted, &rules.allowed);
}

sb_error gate_tell_host(sb_message message)
{
    HOLDING(&lock);
    return channel_request(host, message);
}

void gate_answer(const sb_network_answer *answer)
{
    HOLDING(&lock);
    if (answer->number >= question_count)
        return;
    questions[answer->number].answered = true;
    questions[answer->number].allowed = answer->allowed;
    pthread_cond_broadcast(&answered);
}

void gate_stop_asking(void)
{
    HOLDING(&lock);
    asking = false;
    pthread_cond_broadcast(&answered);
}

// One question serves every connection to a host and port.
static const question *question_about(const net_endpoint *target, bool may_ask)
{
    for (const question *each = questions; each < questions + question_count; each++)
        if (endpoint_matches(&each->target, target))
            return each;
    if (!may_ask || !asking || question_count == QUESTIONS_MAX ||
        channel_request(host, SB_MESSAGE(&(sb_network_question){question_count, target->name, target->port})))
        return NULL;
    questions[question_count] = (question){*target};
    return &questions[question_count++];
}

host_verdict gate_judge(const net_endpoint *target, bool may_ask)
{
    HOLDING(&lock);
    host_verdict verdict = hosts_judge(&rules, target);
    const question *asked = verdict == HOST_UNLISTED ? question_about(target, may_ask) : NULL;
    if (!asked)
        return verdict;
    while (may_ask && asking && !asked->answered)
        pthread_cond_wait(&answered, &lock);
    verdict = hosts_judge(&rules, target); // they may have been revised meanwhile
    return verdict == HOST_UNLISTED && asked->allowed ? HOST_ALLOWED : verdict;
}

host_verdict gate_judge_address(net_address address, uint16_t port)
{
    HOLDING(&lock);
    return hosts_judge_address(&rules, address, port);
}

refusal gate_admit(sb_arena *arena)
{
    HOLDING(&lock);
    uint64_t limit = settings.order.plan.connections;
    if (journal_failure)
        return (refusal){"failed", 503, {.message = "the sandbox's journal cannot be written"}};
    return ++admitted > limit ? refusal_of_limit(arena, "networkConnections", limit) : (refusal){0};
}

void gate_deny(const refusal *refused)
{
    static const sb_denial more = {"network", "the sandbox refused more connections than are shown here", "",
                                   "`ysb maintain audit` lists them."};
    HOLDING(&lock);
    const sb_denial *denial = &refused->denial;
    if (!denial->code || denials.count > DENIALS_MAX)
        return;
    SB_EACH(each, denials)
        if (text_equal(each->message, denial->message))
            return;
    if (denials.count == DENIALS_MAX)
        denial = &more;
    SB_PUSH(&lasting, &denials,
            (sb_denial){denial->code, arena_text(&lasting, denial->message),
                        arena_text(&lasting, denial->policy), arena_text(&lasting, denial->remedy)});
}

// Refusals could go on for ever, and so have a share of the journal like the one that connections have.
void gate_record(const sb_connection_record *record)
{
    HOLDING(&journal_lock);
    bool refused = !text_equal(record->outcome, "connected");
    if (!journal_failure && (!refused || recorded++ < settings.order.plan.connections))
        journal_failure = SB_TELL(&journal, record);
}

sb_error gate_report(void)
{
    HOLDING(&lock);
    SB_EACH(denial, denials)
        SB_TRY(SB_SEND(host, denial));
    return error_wrap(journal_failure, SB_IO, "its connections could not be recorded");
}
