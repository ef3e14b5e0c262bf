// Everything that fswriter can be asked.
#pragma once

#include "fswriter/session.h"

SB_RESULT request_commit(const sb_call *call);          // commit.c
SB_RESULT request_undo(const sb_call *call);            // undo.c
SB_RESULT request_redo(const sb_call *call);            // undo.c
SB_RESULT request_recover(const sb_call *call);         // undo.c
SB_RESULT request_list_operations(const sb_call *call); // inspect.c
SB_RESULT request_verify(const sb_call *call);          // inspect.c
SB_RESULT request_clean_up(const sb_call *call);        // retention.c

// The transaction with this id, which has to be of the role's workspace.
SB_RESULT transaction_find(const sb_call *call, const char *id, sb_transaction *record); // inspect.c
// After a commit. It reads nothing unless the ledger shows that a cap is passed.
void retention_apply(sb_session *session, const sb_policy *policy, sb_texts *notes); // retention.c
