// Prints the message tables as TypeScript, so that the Node host declares none of its own.
#include "common/wire/messages.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define GETTER(name, FIELDS) name##_schema,
static const sb_schema_getter schemas[] = {SB_MESSAGES(GETTER) NULL};

typedef enum { RECEIVED, SENT } direction;

static const struct {
    const char *kind, *type[2];
} kinds[] = {
    [FIELD_BOOL] = {"bool", {"boolean", "boolean"}},
    [FIELD_UINT] = {"uint", {"number", "number"}},
    [FIELD_INT] = {"int", {"number", "number"}},
    [FIELD_TIME] = {"time", {"string | null", "string | null"}},
    [FIELD_ENUM] = {"enum"},
    [FIELD_TEXT] = {"text", {"string", "string | Uint8Array"}},
    [FIELD_BYTES] = {"bytes", {"Buffer", "Uint8Array"}},
    [FIELD_TEXTS] = {"texts", {"string[]", "readonly (string | Uint8Array)[]"}},
    [FIELD_STRUCT] = {"struct"},
};

static void print_camel_case(const char *name)
{
    for (; *name; name++)
        putchar(*name == '_' ? toupper(*++name) : *name);
}

static void print_names(const char *const *names, const char *separator)
{
    for (const char *const *name = names; *name; name++)
        printf("%s'%s'", name == names ? "" : separator, *name);
}

static void print_member(const sb_field *field, direction way)
{
    printf("    ");
    print_camel_case(field->name);
    printf(way == SENT ? "?: " : ": ");
    if (field->type == FIELD_ENUM)
        print_names(field->names, " | ");
    else if (field->type == FIELD_STRUCT)
        printf("%s['%s']", way == SENT ? "Sent" : "Received", field->inner()->name);
    else
        printf("%s", kinds[field->type].type[way]);
    printf(way == SENT ? " | undefined\n" : "\n");
    if (way == RECEIVED && field->type == FIELD_TEXT && strcmp(field->name, "path") == 0)
        printf("    pathBase64?: string\n");
}

static void print_interface(const char *name, direction way)
{
    printf("export interface %s {\n", name);
    for (const sb_schema_getter *schema = schemas; *schema; schema++) {
        printf("  %s: {\n", (*schema)()->name);
        for (const sb_field *field = (*schema)()->fields; field->name; field++)
            print_member(field, way);
        printf("  }\n");
    }
    printf("}\n\n");
}

static void print_row(const sb_field *field)
{
    printf("    { wire: '%s', name: '", field->name);
    print_camel_case(field->name);
    printf("', kind: '%s', bound: %" PRIu64 ", detail: '%s' },\n", kinds[field->type].kind, field->bound,
           field->type == FIELD_STRUCT ? field->inner()->name
           : field->type == FIELD_ENUM ? field->names[0]
                                       : "");
}

int main(void)
{
    printf("// Generated from common/wire/messages by generate.c.\nimport type { Field } from './field'\n\n");
    print_interface("Received", RECEIVED);
    print_interface("Sent", SENT);
    printf("export const tables: Record<keyof Received, readonly Field[]> = {\n");
    for (const sb_schema_getter *schema = schemas; *schema; schema++) {
        printf("  %s: [\n", (*schema)()->name);
        for (const sb_field *field = (*schema)()->fields; field->name; field++)
            print_row(field);
        printf("  ],\n");
    }
    printf("}\n");
    return fflush(stdout) != 0;
}
