#include "launcher/run/windows/token.h"

#include "launcher/run/windows/breach.h"

static SB_RESULT query(HANDLE token, TOKEN_INFORMATION_CLASS kind, void *into, DWORD size)
{
    WINDOWS_TRY(GetTokenInformation(token, kind, into, size, &size), "examine", "the command's token");
    return SB_OK;
}

static bool was_given(const SECURITY_CAPABILITIES *expected, PSID capability)
{
    for (DWORD i = 0; i < expected->CapabilityCount; i++)
        if (EqualSid(expected->Capabilities[i].Sid, capability))
            return true;
    return false;
}

sb_error token_check(HANDLE process, const SECURITY_CAPABILITIES *expected)
{
    SB_SCOPED_ARENA arena = {0};
    WINDOWS_SCOPED HANDLE token = NULL;
    WINDOWS_TRY(OpenProcessToken(process, TOKEN_QUERY, &token), "open", "the command's token");
    DWORD is_container = 0;
    SB_TRY(query(token, TokenIsAppContainer, &is_container, sizeof is_container));
    if (!is_container)
        return breach_found("Windows started the command outside an AppContainer");

    // With room to spare, so that a capability too many is named as that.
    DWORD size = (expected->CapabilityCount + 16) * (sizeof(SID_AND_ATTRIBUTES) + SECURITY_MAX_SID_SIZE);
    TOKEN_APPCONTAINER_INFORMATION *container = arena_alloc(&arena, size);
    SB_TRY(query(token, TokenAppContainerSid, container, size));
    if (!container->TokenAppContainer || !EqualSid(container->TokenAppContainer, expected->AppContainerSid))
        return breach_found("Windows started the command in another AppContainer than its own");

    TOKEN_GROUPS *held = arena_alloc(&arena, size);
    SB_TRY(query(token, TokenCapabilities, held, size));
    const SID_AND_ATTRIBUTES *capabilities = held->Groups;
    for (DWORD i = 0; i < held->GroupCount; i++)
        if (!was_given(expected, capabilities[i].Sid))
            return breach_found("Windows gave the command a capability that was not asked for");
    return SB_OK;
}
