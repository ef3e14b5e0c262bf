// An installation in the test's directory, with the same content for every role.
#pragma once

#include "common/base/digest.h"
#include "common/base/text.h"
#include "common/base/version.h"
#include "host/core/installation.h"
#include "tests/unit/support/fixture.h"

extern const char sb_source_digest[];

static inline void fake_installation(sb_bytes content)
{
    SB_SCOPED_BUFFER manifest = {0};
    sb_digest digest = digest_pair(content, bytes_of(""));
    buffer_format(&manifest, "{\"version\": \"%s\", \"protocol\": %d, \"sources\": \"%s\", \"components\": [",
                  SB_VERSION, SB_PROTOCOL, sb_source_digest);
    for (sb_role role = 0; role < ROLE_COUNT; role++) {
        const char *name = role_names[role], *path = arena_format(&fixture_arena, "libexec/%s", name);
        fixture_write_bytes(path, content);
        ASSERT_OK(os_set_mode(fixture_open(path), 0755));
        buffer_format(&manifest,
                      "%s{\"name\": \"%s\", \"path\": \"%s\", \"sha256\": \"%s\", \"journal\": %s}",
                      role ? "," : "", name, name, text_hex(&fixture_arena, digest_bytes(&digest)),
                      role == ROLE_LAUNCHER || role == ROLE_FSWRITER ? "true" : "false");
    }
    buffer_add_text(&manifest, "]}");
    fixture_write_bytes("libexec/manifest.json", buffer_bytes(&manifest));
}
